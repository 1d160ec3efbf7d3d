package taskpane

import (
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/assert"

	"drover/app/taskpane/asking"
	"drover/app/taskpane/tab"
	"drover/convoy/api"
	"drover/convoy/task"
)

func TestAQuestionIsAnsweredByAChoiceOrByText(t *testing.T) {
	b := newBench(t)
	screen := b.ui.On(b.window.Canvas())
	b.with(func(_ *scripted, a *api.TaskDetail) {
		a.State, a.Questions = task.Waiting, []task.Question{{Number: 1, Text: "Which store?", Choices: []string{"Redis", "SQLite"}}, {Number: 2, Text: "Which port?"}}
	})
	b.open("a", tab.Conversation)
	assert.False(t, b.composer.Visible())
	screen.Tap("1 of 2 · Next")
	b.askCard.Box.Focus()
	screen.Type("8080")
	b.open("b", tab.Conversation)
	assert.NotContains(t, screen.Text(), "Which port?")

	b.open("a", tab.Conversation)
	b.with(func(e *scripted, _ *api.TaskDetail) { e.refusal = &task.Refusal{Message: "The budget is spent."} })
	b.askCard.Box.Focus()
	b.Send()
	screen.Await("The budget is spent.")
	screen.Tap("Answer")
	assert.Empty(t, b.ui.Draft(asking.DraftKey("a", 2)))
	screen.Tap("2 of 2 · Next")
	screen.Tap("SQLite")
	b.with(func(e *scripted, _ *api.TaskDetail) {
		assert.Equal(t, []api.Answer{{Number: 2, Text: "8080"}, {Number: 2, Text: "8080"}, {Number: 1, Text: "SQLite"}}, e.answers)
	})
}

func TestADoubleClickAllowsOneRequest(t *testing.T) {
	b := newBench(t)
	screen := b.ui.On(b.window.Canvas())
	request := func(number int, command string) task.Petition {
		return task.Petition{Number: number, Request: task.Request{Operation: task.OpRun, Permission: "Bash", Target: command}, Status: task.PetitionOpen, Deadline: noon.Add(7 * time.Minute)}
	}
	b.with(func(_ *scripted, a *api.TaskDetail) {
		a.State, a.Requests = task.Waiting, []task.Petition{request(1, "ls\rrm a.txt"), request(2, strings.Repeat("W", 5000))}
	})
	room := fyne.NewSize(560, 600)
	b.SetCompact(true)
	b.window.Resize(room)
	b.open("a", tab.Conversation)
	assert.Equal(t, []string{"ls⟨CR⟩rm a.txt"}, lines(b.askCard.Text.Rows()))
	assert.Equal(t, "2:00 left to answer · Bash", b.askCard.Aside.Text)

	screen.Tap("Allow once")
	b.announce(func(_ *scripted, a *api.TaskDetail) {
		a.State, a.Action, a.Requests, a.Updated = task.NeedsAttention, task.ActionAllow, a.Requests[1:], a.Updated.Add(time.Second)
		a.Requests[0].Status = task.PetitionUnanswered
	})
	b.ui.Settle()
	assert.Equal(t, room, room.Max(b.MinSize()))
	screen.Tap("Allow and continue")
	b.with(func(e *scripted, _ *api.TaskDetail) { assert.Len(t, e.rulings, 1) })
	b.ui.Now = func() time.Time { return noon.Add(6 * time.Minute) }
	screen.Tap("Allow and continue")
	b.with(func(e *scripted, _ *api.TaskDetail) {
		assert.Equal(t, []api.Ruling{{Numbers: []int{1}, Choice: task.AllowOnce}, {Numbers: []int{2}, Choice: task.AllowOnce}}, e.rulings)
	})
}

func TestACrowdedTaskFitsTheSmallestWindowAndHidesNoMessage(t *testing.T) {
	b := newBench(t)
	screen := b.ui.On(b.window.Canvas())
	b.with(func(_ *scripted, a *api.TaskDetail) {
		a.State, a.Reason, a.Detail, a.Advice = task.NeedsAttention, task.Interrupted, "The engine went away.", "Continue."
		a.History[0].Warnings = []string{"One warning.", "Another."}
		a.Requests = []task.Petition{{Number: 1, Request: task.Request{Operation: task.OpRun, Permission: "Bash", Target: strings.Repeat("make\n", 9)}, Status: task.PetitionUnanswered}}
		a.Receipts = []task.Receipt{{Number: 9, Text: "The lost steer", Status: task.Uncertain, Attempt: 1, Steer: "s"}}
		for _, name := range []string{"one", "two", "three", "four"} {
			a.Children = append(a.Children, api.Task{ID: task.ID(name), Title: "Subtask " + name, State: task.Running})
			a.FollowUps = append(a.FollowUps, task.FollowUp{Number: len(a.Children), Text: "Follow-up " + name})
		}
	})
	room := fyne.NewSize(608, 612)
	b.SetCompact(true)
	b.window.Resize(room)
	b.open("a", tab.Conversation)
	assert.Equal(t, room, room.Max(b.MinSize()))
	assert.LessOrEqual(t, b.composer.Position().Y+b.composer.Size().Height, room.Height)
	assert.Contains(t, screen.Text(), "Working: 4")
	screen.Tap("1 of 5 · Next")
	assert.Contains(t, screen.Text(), "Follow-up one")

	b.window.Resize(fyne.NewSize(808, 1400))
	assert.Contains(t, screen.Text(), "Subtask three")
	assert.Contains(t, screen.Text(), "Follow-up four")
	screen.Tap("5 of 5 · Next")
	assert.Contains(t, screen.Text(), "The lost steer")
}

func TestAnOpenQuestionLosesNothingThatWasTyped(t *testing.T) {
	b := newBench(t)
	screen := b.ui.On(b.window.Canvas())
	b.with(func(_ *scripted, a *api.TaskDetail) {
		a.State, a.Action, a.Questions = task.NeedsAttention, task.ActionAnswer, []task.Question{{Number: 1, Text: "Which store?"}}
		a.Receipts = []task.Receipt{{Number: 1, Text: "The lost steer", Status: task.Uncertain, Attempt: 1, Steer: "s"}}
	})
	b.open("a", tab.Conversation)
	assert.NotContains(t, screen.Text(), "Continue this conversation…")
	b.askCard.Box.Focus()
	screen.Type("SQLite, I think")
	screen.Tap("Put in the box")
	assert.True(t, b.composer.Box.Visible())

	b.announce(func(_ *scripted, a *api.TaskDetail) {
		a.State, a.Questions, a.Updated = task.Running, nil, a.Updated.Add(time.Second)
	})
	b.ui.Settle()
	assert.Equal(t, "The lost steer\n\nSQLite, I think", b.composer.Prompt.Text())
}

func TestTheKeyboardAnswersThroughTheSteps(t *testing.T) {
	b := newBench(t)
	screen := b.ui.On(b.window.Canvas())
	long := strings.Repeat("very ", 20) + "long"
	b.with(func(_ *scripted, a *api.TaskDetail) {
		a.State, a.Questions = task.Waiting, []task.Question{{Number: 1, Text: "Which store?", Choices: []string{"Redis", long}}}
	})
	b.open("a", tab.Conversation)
	b.Write()
	assert.Equal(t, b.askCard.Box.Input(), b.window.Canvas().Focused())
	b.ShowSteps()
	screen.Type("long")
	screen.Press(fyne.KeyReturn)
	b.with(func(e *scripted, _ *api.TaskDetail) {
		assert.Equal(t, []api.Answer{{Number: 1, Text: long}}, e.answers)
	})
}
