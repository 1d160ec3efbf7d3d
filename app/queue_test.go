package app

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
)

func TestADraftIsEditedQueuedAndFollowedUp(t *testing.T) {
	b, _ := withProject(t)
	b.Type("Frist")
	b.Tap("Save as draft")
	b.Tap("Edit")
	b.replace("First")
	b.Tap("Save")
	b.Until("the edit is saved", func() bool { return b.window.pane.Title() == "First" })
	b.command("Pause the queue")
	b.Tap("Add to the queue")
	b.Await("The queue is paused.")
	b.Until("the old prompt is gone", func() bool { return !strings.Contains(b.Text(), "Frist") })
	b.Tap("Resume the queue")
	turn := b.claude.Turn()
	assert.Equal(t, "First", turn.Prompt)

	b.Await("Steer the agent while it works…")
	b.Tap("Steer the agent while it works…")
	b.Type("And the tests")
	b.Tap("Send after this turn instead")
	b.Await("Not sent yet")
	turn.Finish("Done.")
	next := b.claude.Turn()
	assert.Equal(t, "And the tests", next.Prompt)

	b.Await("Attempt 1 ·")
	b.Await("Steer the agent while it works…")
	b.Tap("Steer the agent while it works…")
	b.Type("Only the quick ones")
	b.Tap("Send now")
	assert.Contains(t, string(next.ReadLine()), "Only the quick ones")
	b.Await("during the turn · pending")
	next.Finish("Done.")
	b.Await("during the turn · uncertain")
	b.Await("May not have arrived")
	b.Tap("Put in the box")
	b.Tap("Continue")
	assert.Equal(t, "Only the quick ones", b.claude.Turn().Prompt)
}

func TestTheFormFollowsATaskAndSettingsReachTheQueue(t *testing.T) {
	b, repo := withProject(t)
	first, _ := b.working(repo, "Lay the `ground`")
	b.Type("Build on it")
	b.Tap("More")
	b.pick("No other task", "Lay the `ground`")
	b.pick("Any cost", "$5.00")
	b.Tap("Start task")
	b.Await("Waiting for “Lay the `ground`” (task " + string(first) + ").")
	b.Await("Budget: $0.00 of $5.00.")
	b.Tap("Show that task")
	assert.Equal(t, "Lay the `ground`", b.window.pane.Title())

	b.command("Settings")
	b.pick("No limit", "2 at once")
	q, err := b.world.Client().Queue(b.world.Ctx)
	require.NoError(t, err)
	assert.Equal(t, task.QueueSettings{PerAgent: 2, MinFreeMemoryMB: 200, KeepAwake: true}, q.Settings)
}
