package subtasks

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
)

func planning() task.Task {
	t := task.Task{Attempts: []task.Attempt{{Number: 1}, {Number: 2}}}
	t.Planning = true
	return t
}

func TestAPlanningTurnIsHeldAndNeverReady(t *testing.T) {
	answered := task.Verdict{State: task.Ready, Result: " First this.\n"}
	verdict, plan := HoldPlan(planning(), answered, true)
	assert.Equal(t, task.PlanHeld, verdict.Reason)
	assert.Equal(t, &task.Proposal{Text: "First this.", Attempt: 2}, plan)

	verdict, plan = HoldPlan(task.Task{Attempts: []task.Attempt{{Number: 1}}}, answered, true)
	assert.Equal(t, answered, verdict)
	assert.Nil(t, plan)
}

func TestOnlyThisTurnsProposalComesBeforeItsAnswer(t *testing.T) {
	for attempt, want := range map[int]string{1: "The answer.", 2: "The proposal."} {
		planner := planning()
		planner.Proposal = &task.Proposal{Text: "The proposal.", Attempt: attempt}
		_, plan := HoldPlan(planner, task.Verdict{State: task.Ready, Result: "The answer."}, true)
		require.NotNil(t, plan)
		assert.Equal(t, want, plan.Text)
	}
}

func TestAPlannerThatWasDeniedIsNotOfferedEdits(t *testing.T) {
	denied := task.Verdict{State: task.NeedsAttention, Reason: task.PermissionDenied, Action: task.ActionAllowEdits}
	verdict, plan := HoldPlan(planning(), denied, true)
	assert.Equal(t, task.ActionContinue, verdict.Action)
	assert.Nil(t, plan)

	denied.Result = "A plan all the same."
	verdict, plan = HoldPlan(planning(), denied, true)
	assert.Equal(t, task.ActionReviewPlan, verdict.Action)
	assert.NotNil(t, plan)
}
