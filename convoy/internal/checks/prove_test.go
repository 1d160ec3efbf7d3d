package checks

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
)

func result(command string, outcome task.Outcome) task.Check {
	return task.Check{Execution: task.Execution{Command: command, Outcome: outcome, ExitCode: new(1)}}
}

// checking returns a task whose turn was valid, and whose last trial failed on top of main.
func checking() task.Task {
	t := task.Task{State: task.Checking, Attempts: []task.Attempt{{Number: 1, Verdict: &task.Verdict{State: task.Ready}}}, Workspaces: []task.Workspace{{}}}
	t.Proof.Failure = &task.Trial{Key: "merged", Target: "main", Checks: []task.Check{result("make test", task.OutcomeFailed)}}
	return t
}

func TestOnlyACheckThatFailedIsSentToTheAgent(t *testing.T) {
	passed := result("lint", task.OutcomePassed)
	assert.Nil(t, objectionTo([]task.Check{passed}))

	failed := objectionTo([]task.Check{passed, result("test", task.OutcomeFailed), result("e2e", task.OutcomeTimedOut)})
	assert.Equal(t, task.ActionFixChecks, failed.Action)
	assert.Contains(t, failed.Detail, "2 of 3 checks failed")

	altered := objectionTo([]task.Check{result("format", task.OutcomeAltered)})
	assert.Equal(t, task.NeedsAttention, altered.State)
	assert.Equal(t, task.ActionRunChecks, altered.Action)
}

func TestAPassInTheWorktreeDoesNotMakeUpForAFailedTrial(t *testing.T) {
	stored := checking()
	again := *stored.Proof.Failure
	require.NoError(t, Proof{Standing: task.StandingPassed, passedKey: "own", retried: true, trial: &again}.Apply(&stored))
	assert.Equal(t, task.NeedsAttention, stored.State)
	assert.Equal(t, task.StandingFailed, stored.Standing)
	assert.Equal(t, task.ActionFixMerge, stored.Last().Verdict.Action)
}

func TestATrialThatPassesAtLastMakesATaskReady(t *testing.T) {
	stored := checking()
	passed := task.Trial{Key: "mended", Target: "main", Checks: []task.Check{result("make test", task.OutcomePassed)}}
	require.NoError(t, Proof{Standing: task.StandingPassed, passedKey: "own", retried: true, trial: &passed}.Apply(&stored))
	assert.Equal(t, task.Ready, stored.State)
	assert.Equal(t, task.Proof{Passed: []string{"own", "mended"}}, stored.Proof)
}
