package task

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// taskIn returns a task in a state, with the changes applied.
func taskIn(state State, changes ...func(*Task)) *Task {
	t := &Task{ID: "t1", State: state, Workspaces: []Workspace{{}}, Attempts: []Attempt{{Number: 1}}}
	for _, change := range changes {
		change(t)
	}
	return t
}

func hasRun(t *Task) {
	t.Workspaces[0].Checkpoint = "c0ffee"
	t.Last().Started = time.Unix(1, 0)
	t.Last().Verdict = &Verdict{}
}

func failedOnTarget(t *Task) { t.Last().Verdict.Action = ActionFixMerge }

func holdsPlan(t *Task) {
	t.Last().Verdict.Action = ActionReviewPlan
	t.Proposal = &Proposal{}
}

func twoProjects(t *Task) { t.Workspaces = append(t.Workspaces, Workspace{}) }

func opinionQueued(t *Task) { t.Opinions = []Opinion{{}} }

func TestWhatEachTaskAllows(t *testing.T) {
	idle := []Op{OpContinue, OpMessage, OpTerminal, OpEndSession, OpTake, OpUpdate, OpResolve, OpPush, OpMerge, OpDiscard}
	worked := slices.Concat(idle, []Op{OpCheck, OpRevert, OpRewind, OpUndoRollback})
	and := func(ops []Op, more ...Op) []Op { return slices.Concat(ops, more) }
	for name, c := range map[string]struct {
		task       *Task
		inTerminal bool
		want       []Op
	}{
		"draft":              {task: taskIn(Draft), want: []Op{OpEditQueued, OpQueueDraft, OpMessage, OpDiscard}},
		"queued":             {task: taskIn(Queued), want: []Op{OpStop, OpEditQueued, OpMakeDraft, OpMessage}},
		"queued again":       {task: taskIn(Queued, hasRun), want: []Op{OpStop, OpEditQueued, OpMessage}},
		"preparing":          {task: taskIn(Preparing), want: []Op{OpStop, OpMessage}},
		"running":            {task: taskIn(Running, hasRun), want: []Op{OpStop, OpMessage}},
		"waiting":            {task: taskIn(Waiting, hasRun), want: []Op{OpStop, OpMessage}},
		"checking":           {task: taskIn(Checking, hasRun), want: []Op{OpStop, OpMessage}},
		"ready":              {task: taskIn(Ready, hasRun), want: and(worked, OpOpinion, OpQueueMerge)},
		"needs attention":    {task: taskIn(NeedsAttention, hasRun), want: and(worked, OpOpinion)},
		"failed on target":   {task: taskIn(NeedsAttention, hasRun, failedOnTarget), want: and(worked, OpOpinion, OpQueueMerge)},
		"holds a plan":       {task: taskIn(NeedsAttention, hasRun, holdsPlan), want: and(worked, OpOpinion, OpEditPlan, OpApprovePlan)},
		"stopped when new":   {task: taskIn(Stopped), want: and(idle, OpOpinion)},
		"linked":             {task: taskIn(Stopped, hasRun, twoProjects), want: worked},
		"opinion under way":  {task: taskIn(Stopped, hasRun, opinionQueued), want: worked},
		"open in a terminal": {task: taskIn(Stopped, hasRun), inTerminal: true},
		"merged":             {task: taskIn(Merged, hasRun), want: []Op{OpUnmerge, OpForget}},
		"discarded":          {task: taskIn(Discarded, hasRun), want: []Op{OpRestore, OpForget}},
	} {
		if !c.task.State.Closed() {
			c.want = and(c.want, OpAutopilot)
		}
		assert.ElementsMatch(t, c.want, c.task.Allowed(c.inTerminal), name)
	}
}

func TestARefusalNamesTheCauseAndTheNextStep(t *testing.T) {
	for _, c := range []struct {
		task       *Task
		op         Op
		inTerminal bool
		want       string
	}{
		{taskIn(Running), OpMerge, false, "Task t1 is still running; wait for it or stop it, then merge it."},
		{taskIn(Draft), OpContinue, false, "Task t1 is a draft; queue it first, with `drover queue add t1`."},
		{taskIn(Merged), OpOpinion, false, "Task t1 is already merged, so there is nothing to review; start a new task."},
		{taskIn(Discarded), OpPush, false, "Task t1 was discarded; restore it to work on it again."},
		{taskIn(Ready), OpDiscard, true, "Task t1 is open in a terminal; leave the agent there, then discard it."},
		{taskIn(Ready), OpMessage, true, "Task t1 is open in a terminal; type the message there, or leave the agent first."},
		{taskIn(Merged), OpMessage, false, "Task t1 is merged, so it takes no message; start a new task."},
		{taskIn(Merged), OpRestore, false, "Task t1 is merged; `drover unmerge t1` undoes that, and brings the task back."},
		{taskIn(Merged), OpUndoRollback, false, "Task t1 is merged; `drover unmerge t1` undoes that, and brings the task back."},
		{taskIn(Ready), OpRestore, false, "Task t1 was not discarded, so there is nothing to restore."},
		{taskIn(Ready), OpUnmerge, false, "Task t1 is not merged, so there is no merge to undo."},
		{taskIn(Stopped), OpCheck, false, "Task t1 has no work to check yet; continue it first."},
		{taskIn(Stopped), OpUndoRollback, false, "Task t1 has no work yet, so there is nothing to undo."},
		{taskIn(NeedsAttention, hasRun), OpQueueMerge, false, "Task t1 is not ready (needs attention), and the merge queue takes only ready tasks; leave it out."},
	} {
		var refusal *Refusal
		require.ErrorAs(t, c.task.Allows(c.op, c.inTerminal), &refusal)
		assert.Equal(t, Refusal{Code: CodeWrongState, Message: c.want}, *refusal)
	}
}
