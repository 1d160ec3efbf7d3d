package autopilot_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"drover/convoy/autopilot"
	"drover/convoy/task"
)

var (
	failedCheck = task.Check{Execution: task.Execution{Command: "make test", Outcome: task.OutcomeFailed}}
	checkFailed = task.Verdict{State: task.NeedsAttention, Reason: task.CheckFailed, Action: task.ActionFixChecks}
	// steady is a failure that has been looked into, and is the task's own.
	steady = autopilot.Checks{Failed: []task.Check{failedCheck}, Repairs: 2, RanAgain: true, BaseChecked: true}
)

func ended(reason task.Reason) task.Verdict {
	return task.Verdict{State: task.NeedsAttention, Reason: reason, Action: task.ActionContinue}
}

func newTask() *task.Task {
	t := &task.Task{Workspaces: []task.Workspace{{}}, Attempts: []task.Attempt{{Number: 1}}}
	t.SetAutopilot(true)
	return t
}

func TestTheFirstStepAfterEachEnding(t *testing.T) {
	onBase := steady
	onBase.FailedOnBase = steady.Failed
	codex := task.Login{Agent: "codex"}
	for name, c := range map[string]struct {
		autopilot.Facts
		want task.StepKind
	}{
		"ready":                   {autopilot.Facts{Verdict: task.Verdict{State: task.Ready}}, ""},
		"stopped by the user":     {autopilot.Facts{Verdict: task.Verdict{State: task.Stopped}, Fallback: codex}, ""},
		"a check failed once":     {autopilot.Facts{Verdict: checkFailed, Checks: autopilot.Checks{Failed: steady.Failed}}, task.StepRunAgain},
		"it failed twice":         {autopilot.Facts{Verdict: checkFailed, Checks: autopilot.Checks{Failed: steady.Failed, RanAgain: true}}, task.StepCheckBase},
		"it fails on the base":    {autopilot.Facts{Verdict: checkFailed, Checks: onBase, Fallback: codex}, task.StepFailsOnBase},
		"it is the task's own":    {autopilot.Facts{Verdict: checkFailed, Checks: steady}, task.StepFixChecks},
		"the budget is spent":     {autopilot.Facts{Verdict: checkFailed, Checks: steady, Bar: "Spent."}, task.StepHandOver},
		"it timed out":            {autopilot.Facts{Verdict: ended(task.Timeout)}, task.StepGoOn},
		"an empty answer":         {autopilot.Facts{Verdict: ended(task.EmptyResult)}, task.StepHandOver},
		"and there is a fallback": {autopilot.Facts{Verdict: ended(task.EmptyResult), Fallback: codex}, task.StepFallback},
		"a refused permission":    {autopilot.Facts{Verdict: ended(task.PermissionDenied), Fallback: codex}, task.StepHandOver},
		"a question":              {autopilot.Facts{Verdict: ended(task.Unanswered), Fallback: codex}, task.StepHandOver},
	} {
		c.Task = newTask()
		assert.Equal(t, c.want, autopilot.Decide(c.Facts).Kind, name)
	}
}

func TestWithoutAutopilotOnlyASettingSendsChecksBack(t *testing.T) {
	off := newTask()
	off.SetAutopilot(false)
	assert.Equal(t, task.StepFixChecks, autopilot.Decide(autopilot.Facts{Task: off, Verdict: checkFailed, Checks: steady}).Kind)
	assert.Empty(t, autopilot.Decide(autopilot.Facts{Task: off, Verdict: checkFailed, Checks: autopilot.Checks{Failed: steady.Failed}}).Kind)
	assert.Empty(t, autopilot.Decide(autopilot.Facts{Task: off, Verdict: ended(task.Timeout)}).Kind)
}

func TestNoRunOfBadEndingsGoesOnForEver(t *testing.T) {
	// Each of 5 resolutions and 2 repairs in combination, and the first turn, may bring 2 repairs of its own.
	// There are also 2 turns that go on, and the fallback's.
	const mostTurns = 7 + 8*2 + 2 + 1
	conflict := &task.Rehearsal{Outcome: task.RehearsalConflict, Refusal: &task.Refusal{Files: []string{"a"}}}
	together := &task.Rehearsal{Outcome: task.RehearsalFailed, Failure: &task.Trial{Checks: steady.Failed}}
	ready := task.Verdict{State: task.Ready}
	troubles := []autopilot.Facts{
		{Verdict: checkFailed, Checks: steady}, {Verdict: ended(task.Timeout)}, {Verdict: ended(task.Interrupted)},
		{Verdict: ended(task.Conflict)}, {Verdict: ended(task.EmptyResult)},
		{Verdict: ready, Rehearsal: conflict}, {Verdict: ready, Rehearsal: together, Checks: steady},
	}
	rapid.Check(t, func(t *rapid.T) {
		subject := newTask()
		// A trouble that ends in a hand-over is drawn again, so that the run is as long as it can be.
		for range 300 {
			f := rapid.SampledFrom(troubles).Draw(t, "trouble")
			f.Task = subject
			f.Fallback = task.Login{Agent: "codex"}
			subject.State = f.Verdict.State
			subject.Last().Verdict = &f.Verdict
			if step := autopilot.Decide(f); autopilot.BeginsTurn(step) {
				require.NotEmpty(t, autopilot.Prompt(f, step))
				require.NoError(t, autopilot.Take(subject, step, task.Options{Agent: "codex"}))
			}
		}
		require.LessOrEqual(t, len(subject.Attempts)-1, mostTurns)
		require.Len(t, subject.Autopilot.Steps, len(subject.Attempts)-1, "each turn has its step")
	})
}
