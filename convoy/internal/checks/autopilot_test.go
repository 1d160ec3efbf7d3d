package checks_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/internal/enginetest"
	"drover/convoy/task"
)

func TestSwitchingTheAutopilotOnRunsOnlyFailedChecksAgain(t *testing.T) {
	f := enginetest.New(t)
	set := func(ref task.Ref, on bool) api.Task {
		now, err := f.Checks.SetAutopilot(f.Ctx, ref, api.AutopilotChoice{On: on})
		require.NoError(t, err)
		require.Equal(t, on, now.Autopilot.On())
		return now
	}
	ref := f.Settled(enginetest.Files{"a.txt": "wrong\n"}, enginetest.Checked("grep -q right a.txt"))
	assert.Equal(t, task.NeedsAttention, set(ref, false).State)

	f.Write(f.Show(ref).Worktree, enginetest.Files{"a.txt": "right\n"})
	assert.Equal(t, task.Checking, set(ref, true).State)
	assert.Equal(t, task.StandingPassed, f.Wait(ref).Checks)
	set(ref, false)
	assert.Equal(t, task.Ready, set(ref, true).State)

	set(ref, false)
	f.OK(f.Tasks.Discard(f.Ctx, ref))
	assert.ErrorContains(t, f.Refusal(f.Checks.SetAutopilot(f.Ctx, ref, api.AutopilotChoice{On: true})), "is discarded")
}
