package taskpane

import (
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/app/session/sessiontest"
	"drover/app/taskpane/composer"
	"drover/app/taskpane/offer"
	"drover/app/taskpane/tab"
	"drover/convoy/api"
	"drover/convoy/task"
)

func TestEachStateHasItsNextStepAndSaysWhereItStands(t *testing.T) {
	b := newBench(t)
	b.open("a", tab.Conversation)
	for _, c := range []struct {
		task         api.Task
		step, banner string
	}{
		{api.Task{State: task.Ready, Target: "main", Stat: task.Stat{Files: 1}, Checks: task.StandingPassed}, "Review changes", "Turn validated"},
		{api.Task{State: task.Ready}, "Ask for changes", "changed no file"},
		{api.Task{State: task.Running, Started: noon, LastOutput: noon.Add(time.Minute), Activity: "Run make"}, "Stop", "5:00 · No output for 4:00 · Run make"},
		{api.Task{State: task.NeedsAttention, Reason: task.PermissionDenied, Action: task.ActionAllowEdits}, "Allow edits and continue", "permission denied"},
		{api.Task{State: task.NeedsAttention, Action: task.ActionOpenAgents, Detail: "No `agy`.", Advice: "Install it."}, "Open Agents", "No agy.\nInstall it."},
		{api.Task{State: task.NeedsAttention, Action: task.ActionNewConversation}, "Continue in a new conversation", "Needs attention"},
		{api.Task{State: task.Stopped}, "Continue", "work is kept"},
		{api.Task{State: task.Discarded}, "Restore", "Discarded"},
		{api.Task{State: task.Merged, Merged: "0123456789ab"}, "", "Commit 01234567"},
	} {
		b.announce(func(_ *scripted, a *api.TaskDetail) {
			c.task.ID, c.task.Updated = a.ID, a.Updated.Add(time.Second)
			a.Task = c.task
		})
		b.ui.Settle()
		assert.Equal(t, c.step, b.header.next.Text)
		assert.Equal(t, c.step != "", b.header.next.Visible())
		assert.Contains(t, bannerText(b.status), c.banner)
	}
}

func TestFactsNeverPassAnUnknownOffAsANumber(t *testing.T) {
	b := newBench(t)
	b.with(func(_ *scripted, a *api.TaskDetail) {
		a.Agent, a.Attempts, a.History = api.PracticeAgent, 2, append(a.History, task.Attempt{Number: 2, Verdict: &task.Verdict{}})
	})
	b.open("a", tab.Conversation)
	assert.Equal(t, "payments-api · drover/retry · Practice agent (scripted) · 2 attempts · at least 13.0k tokens · cost unknown", b.header.facts.Text)
	assert.Equal(t, []string{"usage unknown"}, spent([]task.Attempt{{Verdict: &task.Verdict{}}}))
}

func TestLongTextNeverEnlargesThePane(t *testing.T) {
	b := newBench(t)
	long := strings.Repeat("W", 5000)
	b.with(func(e *scripted, a *api.TaskDetail) {
		a.Title, a.Branch, a.Detail, a.Advice = long, long, long, long
		a.State, a.Reason, a.Action = task.NeedsAttention, task.ExitStatus, task.ActionNewConversation
		e.changes.Files[0].Path = long + "/" + long[:255]
		e.refusal = &task.Refusal{Code: task.CodeWrongState, Message: long, Files: []string{long}}
	})
	room := fyne.NewSize(560, 600)
	b.SetCompact(true)
	b.window.Resize(room)
	b.open("a", tab.Changes)
	b.TypedRune('n')
	b.pressNext()
	b.Find()
	require.True(t, b.outcome.Visible())
	assert.LessOrEqual(t, b.MinSize().Width, room.Width)
	assert.LessOrEqual(t, b.MinSize().Height, room.Height)
}

func TestAMissingTaskSaysSo(t *testing.T) {
	b := newBench(t)
	b.open("a", tab.Conversation)
	b.open("gone", tab.Conversation)
	assert.Contains(t, b.notice.Text(), "There is no such task.")
	b.open("a", tab.Conversation)
	assert.Empty(t, b.notice.Text())
}

func TestNewsThatOvertakesTheFirstFetchIsKept(t *testing.T) {
	b := newBench(t)
	news := readyTask("a").Task
	news.Outlook = &task.Outlook{Target: "main", Conflicts: []string{"a.txt"}}
	b.Open("a")
	b.update(news)
	b.ui.Settle()
	assert.Equal(t, news.Outlook, b.task.Outlook)
}

func TestADraftStaysWithItsTaskUntilItIsSent(t *testing.T) {
	b := newBench(t)
	b.open("a", tab.Changes)
	assert.Equal(t, "Type a message first", b.composer.Button.Reason().Text)
	test.Type(b.composer.Prompt.Input(), "Add jitter")
	b.open("b", tab.Changes)
	assert.Empty(t, b.composer.Prompt.Text())
	b.open("a", tab.Changes)

	b.with(func(e *scripted, _ *api.TaskDetail) {
		e.refusal = &task.Refusal{Code: task.CodeInvalid, Message: "Not now."}
	})
	b.Send()
	b.ui.Settle()
	assert.Contains(t, bannerText(b.outcome), "Not now.")
	assert.Equal(t, "Add jitter", b.composer.Prompt.Text())

	b.composer.Picker.Mode.Pick("edit")
	b.composer.Picker.Model.Pick("opus")
	b.Send()
	b.Send()
	b.ui.Settle()
	b.with(func(e *scripted, _ *api.TaskDetail) {
		assert.Equal(t, []api.Continuation{{Prompt: "Add jitter", Mode: task.ModeEdit, Model: "opus"}}, e.continuations[1:])
	})
	assert.Empty(t, b.ui.Draft(composer.DraftKey("a")))
	assert.Empty(t, b.composer.Prompt.Text())
	assert.Equal(t, tab.Conversation, b.task.Tab())
	assert.Contains(t, b.composer.Button.Reason().Text, "Type a message first")
}

func TestAllowEditsContinuesInEditMode(t *testing.T) {
	b := newBench(t)
	b.with(func(_ *scripted, a *api.TaskDetail) { a.State, a.Action = task.NeedsAttention, task.ActionAllowEdits })
	b.open("a", tab.Conversation)
	b.pressNext()
	b.with(func(e *scripted, _ *api.TaskDetail) {
		require.Len(t, e.continuations, 1)
		assert.Equal(t, task.ModeEdit, e.continuations[0].Mode)
		assert.NotEmpty(t, e.continuations[0].Prompt)
	})
	b.pressNext()
	assert.Equal(t, task.Stopped, b.task.State)
}

func TestMergeNamesTheTreeThatWasReviewed(t *testing.T) {
	b := newBench(t)
	refuse := func(r task.Refusal) { b.with(func(e *scripted, _ *api.TaskDetail) { e.refusal = &r }) }
	b.open("a", tab.Conversation)
	refuse(task.Refusal{Code: task.CodeConflict, Message: "It conflicts.", Files: []string{"a.txt", "設計/é.md"}})
	b.pickFromMenu(t, "Merge into main")
	assert.Contains(t, bannerText(b.outcome), "It conflicts.\na.txt\n設計/é.md")
	assert.Equal(t, "Ask the agent to resolve", b.outcome.Button.Text)

	b.open("a", tab.Changes)
	b.with(func(e *scripted, _ *api.TaskDetail) {
		e.changes.To, e.notes = "tree2", []string{"The worktree was kept."}
	})
	refuse(task.Refusal{Code: task.CodeChanged, Message: "It changed."})
	b.pressNext()
	test.Tap(b.outcome.Button)
	b.ui.Settle()
	b.pressNext()

	b.with(func(e *scripted, _ *api.TaskDetail) {
		assert.Equal(t, []api.Merge{{}, {Reviewed: "tree1"}, {Reviewed: "tree2"}}, e.merges)
	})
	assert.Contains(t, bannerText(b.status), "Merged into main")
	assert.Contains(t, bannerText(b.outcome), "The worktree was kept.")
}

func TestANewAttemptAsksForANewReview(t *testing.T) {
	b := newBench(t)
	b.open("a", tab.Changes)
	b.open("a", tab.Conversation)
	assert.Equal(t, "Merge into main", b.header.next.Text)

	b.announce(func(e *scripted, a *api.TaskDetail) {
		a.Attempts, a.Updated, e.changes.To = 2, a.Updated.Add(time.Second), "tree2"
	})
	b.ui.Settle()
	assert.Equal(t, "Review changes", b.header.next.Text)
	b.pressNext()
	assert.Equal(t, tab.Changes, b.task.Tab())
	b.pressNext()
	b.with(func(e *scripted, _ *api.TaskDetail) { assert.Equal(t, []api.Merge{{Reviewed: "tree2"}}, e.merges) })
}

func TestAClickMeantForStopDoesNotMerge(t *testing.T) {
	b := newBench(t)
	now := noon
	b.ui.Now = func() time.Time { return now }
	b.with(func(_ *scripted, a *api.TaskDetail) { a.State = task.Running })
	b.Open("a")
	b.ui.Settle()
	b.header.next.MouseIn(nil)
	b.SelectTab(tab.Changes)
	b.announce(func(_ *scripted, a *api.TaskDetail) { a.State, a.Updated = task.Ready, a.Updated.Add(time.Second) })
	require.Equal(t, "Merge into main", b.header.next.Text)

	b.pressNext()
	assert.Equal(t, task.Ready, b.task.State)
	now = now.Add(offer.ReactionTime)
	b.pressNext()
	assert.Equal(t, task.Merged, b.task.State)
}

func TestDiscardCanBeUndoneFromAnotherTask(t *testing.T) {
	b := newBench(t)
	b.open("a", tab.Conversation)
	b.pickFromMenu(t, "Discard")
	assert.Equal(t, "Restore the task first", b.composer.Button.Reason().Text)
	b.open("b", tab.Conversation)
	require.Len(t, b.toasts, 1)
	b.toasts[0].Undo()
	b.ui.Settle()
	b.with(func(_ *scripted, a *api.TaskDetail) { assert.Equal(t, task.Ready, a.State) })
}

func TestTheBannerClaimsOnlyWhatIsKnownAndDropsWhatDoesNotFit(t *testing.T) {
	b := newBench(t)
	said := func(width float32, outlook *task.Outlook) string {
		b.task.State, b.task.Checks, b.task.Stat, b.task.Outlook = task.Ready, task.StandingPassed, task.Stat{Files: 1}, outlook
		b.status.Set(b.statusMessage())
		b.status.Resize(fyne.NewSize(width, 40))
		return strings.Join(sessiontest.Lines(b.status), "|")
	}
	b.open("a", tab.Conversation)
	clean := &task.Outlook{Target: "main"}
	assert.Contains(t, said(900, clean), "Merges cleanly")
	assert.NotContains(t, said(900, nil), "Merges cleanly")
	assert.NotContains(t, said(900, &task.Outlook{Target: "main", Conflicts: []string{"a.txt"}}), "Merges cleanly")
	narrow := said(520, clean)
	assert.Contains(t, narrow, "Checks passed")
	assert.NotContains(t, narrow, "Merges cleanly")
	assert.NotContains(t, narrow, "1 f")
}
