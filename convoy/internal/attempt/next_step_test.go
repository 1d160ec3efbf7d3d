package attempt_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/internal/enginetest"
	"drover/convoy/task"
)

func TestFailedChecksGoBackTwiceAndThenToTheFallback(t *testing.T) {
	f := enginetest.New(t)
	f.Install("codex")
	settings := f.Queue.Settings()
	settings.Fallbacks = map[task.AgentID]task.Login{"claude": {Agent: "codex"}}
	require.NoError(t, f.Tasks.SetQueueSettings(settings))
	ref := f.Start("Fix it", enginetest.OnAutopilot, enginetest.Checked("test ! -e bad", "test -e absent"))

	for _, agent := range []task.AgentID{"claude", "claude", "claude", "codex"} {
		turn := f.Turn(ref)
		require.Equal(t, agent, turn.Agent)
		if len(turn.Task.Attempts) > 1 {
			assert.Contains(t, turn.Prompt, "test ! -e bad")
			assert.NotContains(t, turn.Prompt, "test -e absent", "it fails on the base too")
		}
		turn.Write("bad", "bad\n")
		turn.Finish("Done.")
	}
	left := f.Wait(ref)
	assert.Equal(t, task.CheckFailed, left.Reason)
	assert.Equal(t, task.StepHandOver, left.Autopilot.Steps[len(left.Autopilot.Steps)-1].Kind)
}

func TestAFlakyCheckAndABrokenBaseCostNoTurn(t *testing.T) {
	f := enginetest.New(t)
	mark := filepath.Join(f.Dir, "ran")
	flaky := f.Settled(enginetest.Files{"one": "1\n"}, enginetest.OnAutopilot, enginetest.Checked(f.Script("flaky", "[ -e "+mark+" ] || { touch "+mark+"; exit 1; }")))
	assert.Equal(t, task.Ready, f.Show(flaky).State)
	assert.Equal(t, []task.StepKind{task.StepRunAgain, task.StepFlaky}, f.Steps(flaky))

	broken := f.Settled(enginetest.Files{"two": "2\n"}, enginetest.OnAutopilot, enginetest.Checked("false"))
	assert.Contains(t, f.Show(broken).Detail, "It fails without this task's change too.")
	assert.Equal(t, []task.StepKind{task.StepRunAgain, task.StepCheckBase, task.StepFailsOnBase}, f.Steps(broken))
}

func TestASpentBudgetEndsTheRepairs(t *testing.T) {
	f := enginetest.New(t)
	tight := func(r *api.NewTask) { r.Budget.Tokens = 100 }
	ref := f.Settled(enginetest.Files{"bad": "bad\n"}, enginetest.OnAutopilot, tight, enginetest.Checked("test ! -e bad"))
	left := f.Show(ref)
	require.Equal(t, 1, left.Attempts)
	assert.Contains(t, left.Autopilot.Steps[2].Why, "budget is spent")
}

func TestATurnOrChecksThatAnExitCutShortGoOnWithTheNextEngine(t *testing.T) {
	f := enginetest.New(t)
	open := filepath.Join(f.Dir, "open")
	checking := f.Start("Check it", enginetest.OnAutopilot, enginetest.Checked(f.Script("slow", "[ -e "+open+" ] || sleep 600")))
	turn := f.Turn(checking)
	turn.Write("one", "1\n")
	turn.Exit(turn.Valid("Done."))
	f.Await(checking, func(now api.Task) bool { return now.Command == task.ForCheck })
	running := f.Start("Write it", enginetest.OnAutopilot)
	conversation := f.Turn(running).Conversation

	f.Restart(func() { f.Write(f.Dir, enginetest.Files{"open": ""}) })
	checked := f.Wait(checking)
	assert.Equal(t, task.Ready, checked.State)
	assert.Equal(t, 1, checked.Attempts)
	assert.Equal(t, conversation, f.Turn(running).Resume)
	assert.Equal(t, []task.StepKind{task.StepGoOn}, f.Steps(running))
}
