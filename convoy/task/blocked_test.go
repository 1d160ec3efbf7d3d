package task

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestABlockIsShownOnlyWhileItMatters(t *testing.T) {
	for name, c := range map[string]struct {
		state    State
		standing Standing
		verdict  Verdict
		during   Purpose
		retry    Purpose
	}{
		"a turn that nothing proves":    {Ready, StandingNone, Verdict{}, ForTurn, ForTurn},
		"a turn whose checks passed":    {Ready, StandingPassed, Verdict{}, ForTurn, ""},
		"a check that failed":           {NeedsAttention, StandingFailed, Verdict{Action: ActionFixChecks}, ForCheck, ForCheck},
		"a check that was removed":      {Ready, StandingNone, Verdict{}, ForCheck, ""},
		"a set-up before the turn":      {NeedsAttention, StandingNone, Verdict{Reason: SetupFailed}, ForSetup, ForTurn},
		"a set-up before the checks":    {NeedsAttention, StandingStale, Verdict{Reason: SetupFailed, Action: ActionRunChecks}, ForSetup, ForCheck},
		"a hook of a proven task":       {Ready, StandingPassed, Verdict{}, ForCommitHook, ForCommitHook},
		"a check while others run":      {Checking, StandingStale, Verdict{}, ForCheck, ""},
		"the run command during a turn": {Running, StandingNone, Verdict{}, ForRun, ForRun},
		"a closed task":                 {Discarded, StandingFailed, Verdict{}, ForRun, ""},
	} {
		blocked := Task{State: c.state, Standing: c.standing, Attempts: []Attempt{{Verdict: &c.verdict}}}
		blocked.Last().Blocks = blocked.Last().WithBlocks(BlockSource{During: c.during}, []Blocked{{Need: NeedRead, Target: "~/data"}})
		if c.retry == "" {
			assert.Empty(t, blocked.OpenBlocks(), name)
			assert.Error(t, blocked.Allows(OpUnblock, false), name)
			continue
		}
		assert.NoError(t, blocked.Allows(OpUnblock, false), name)
		assert.Equal(t, c.retry, blocked.RetryAfter(blocked.OpenBlocks()), name)
	}
}
