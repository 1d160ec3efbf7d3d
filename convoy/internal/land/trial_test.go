package land

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
)

func settledAs(verdict task.Verdict) task.Task {
	return task.Task{State: verdict.State, Attempts: []task.Attempt{{Number: 1, Verdict: &verdict}}, Workspaces: []task.Workspace{{}}}
}

func trialThat(outcome task.Outcome) task.Trial {
	check := task.Check{Execution: task.Execution{Command: "make test", Outcome: outcome, ExitCode: new(1)}}
	return task.Trial{Key: "merged", Target: "main", Checks: []task.Check{check}}
}

func TestATrialDecidesWhetherATaskWithAValidTurnIsReady(t *testing.T) {
	stored := settledAs(task.Verdict{State: task.Ready})
	require.NoError(t, recordTrial(&stored, trialThat(task.OutcomeFailed), true))
	assert.Equal(t, task.NeedsAttention, stored.State)
	assert.Empty(t, stored.Proof.Passed)

	require.NoError(t, recordTrial(&stored, trialThat(task.OutcomePassed), true))
	assert.Equal(t, task.Ready, stored.State)
	assert.Equal(t, task.Proof{Passed: []string{"merged"}}, stored.Proof)
}

func TestATrialDoesNotMakeUpForATurnThatWasNotValid(t *testing.T) {
	stored := settledAs(task.Verdict{State: task.NeedsAttention, Reason: task.PermissionDenied})
	require.NoError(t, recordTrial(&stored, trialThat(task.OutcomePassed), true))
	assert.Equal(t, task.NeedsAttention, stored.State)
	assert.Equal(t, task.PermissionDenied, stored.Last().Verdict.Reason)
}

func TestOnlyAMergesTrialEndsAConflict(t *testing.T) {
	stored := settledAs(task.Verdict{State: task.NeedsAttention, Reason: task.Conflict})
	require.NoError(t, recordTrial(&stored, trialThat(task.OutcomePassed), false))
	assert.Equal(t, task.NeedsAttention, stored.State)
	require.NoError(t, recordTrial(&stored, trialThat(task.OutcomePassed), true))
	assert.Equal(t, task.Ready, stored.State)
}
