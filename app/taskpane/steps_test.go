package taskpane

import (
	"slices"
	"testing"
	"time"

	"fyne.io/fyne/v2/test"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/app/kit"
	"drover/app/taskpane/tab"
	"drover/convoy/api"
	"drover/convoy/task"
)

func labels(items []kit.MenuItem) (all []string) {
	for _, item := range items {
		all = append(all, item.Label)
	}
	return all
}

// withEveryStep gives a task all that adds a step to its menu.
func withEveryStep(a *api.TaskDetail) {
	a.Worktree = "/work/a"
	a.Convoy = "c"
	a.Checks = task.StandingPassed
	a.Port = 4000
	a.Session = true
	a.Grants = []task.Grant{{}}
	a.Mail.ForUser = 1
	a.PullRequest = &task.PullRequest{}
}

func TestNoMenuHasMoreThanTenLines(t *testing.T) {
	b := newBench(t)
	b.open("a", tab.Conversation)
	for _, state := range task.States() {
		b.announce(func(_ *scripted, a *api.TaskDetail) {
			withEveryStep(a)
			a.State = state
			a.Updated = a.Updated.Add(time.Second)
		})
		b.ui.Settle()
		menu := b.steps.Menu()
		assert.LessOrEqual(t, len(menu), 10, "%s: %q", state, labels(menu))
		for _, item := range menu {
			assert.NotEmpty(t, item.Label, state)
			assert.LessOrEqual(t, len(item.Submenu), 10, item.Label)
		}
		all := labels(b.Steps())
		assert.Subset(t, all, labels(kit.Flatten(menu)), state)
		assert.Len(t, slices.Compact(slices.Sorted(slices.Values(all))), len(all), "%s lists a step twice: %q", state, all)
	}
}

func TestAStepIsReachedThroughItsSubmenu(t *testing.T) {
	b := newBench(t)
	screen := b.ui.On(b.window.Canvas())
	b.open("a", tab.Conversation)
	test.Tap(b.header.more)
	screen.Tap("Merge or update")
	screen.Tap("Merge into main")
	assert.Equal(t, task.Merged, b.task.State)
}

func TestNothingIsOfferedThatTheEngineDoesNotAllow(t *testing.T) {
	b := newBench(t)
	b.with(func(_ *scripted, a *api.TaskDetail) { a.InTerminal = true })
	b.open("a", tab.Conversation)
	assert.Equal(t, []string{"Export a patch…", "Open project settings", "Copy branch name", "Copy task id", "Switch the autopilot on", "Set a budget…", "Permissions…"}, labels(b.Steps()))
}

func TestTheLinkOfAFailedMergeActsOnItsOwnTask(t *testing.T) {
	b := newBench(t)
	b.open("b", tab.Conversation)
	b.open("a", tab.Changes)
	b.with(func(e *scripted, _ *api.TaskDetail) {
		e.refusal = &task.Refusal{Code: task.CodeConflict, Message: "It conflicts."}
		e.mergeMayEnd = make(chan struct{})
	})
	test.Tap(b.header.next)
	b.Open("b")
	b.ui.Until("the other task is on screen", func() bool { return b.task.ID == "b" })
	close(b.engine.mergeMayEnd)
	b.ui.Settle()

	b.open("a", tab.Changes)
	require.Equal(t, "Ask the agent to resolve", b.outcome.Button.Text)
	test.Tap(b.outcome.Button)
	b.ui.Settle()
	b.with(func(e *scripted, a *api.TaskDetail) {
		assert.Equal(t, task.Queued, a.State)
		assert.Equal(t, task.Ready, e.tasks["b"].State)
	})
}
