package tasklist

import (
	"cmp"
	"slices"

	"drover/convoy/api"
	"drover/convoy/task"
)

// holdLabels are short enough for a row. The task's own page has the whole sentence.
var holdLabels = map[task.Hold]string{
	task.HoldAfter: "After another task", task.HoldAfterFailed: "Its predecessor failed", task.HoldPaused: "Queue paused",
	task.HoldTaskBudget: "Budget spent", task.HoldDayBudget: "Today's budget spent", task.HoldQuota: "Usage limit reached",
	task.HoldOutage: "Provider unavailable", task.HoldSignIn: "Sign-in failed",
	task.HoldReview: "Waiting for your review", task.HoldDisk: "Waiting for disk space", task.HoldMemory: "Waiting for memory",
	task.HoldAgentLimit: "Its agent is busy", task.HoldProjectLimit: "Its project is busy",
	task.HoldAfterConflict: "Its predecessors conflict",
	task.HoldBatchStart:    "Its batch starts later", task.HoldBatchDeadline: "Past its batch's deadline", task.HoldBatchBudget: "Batch's budget spent",
	task.HoldCanary: "After the canary", task.HoldConvoyLimit: "Waiting its turn", task.HoldEnvironment: "Variables are missing",
}

// inQueueOrder sorts queued tasks as they will run. Those that the status has yet to name come last.
func inQueueOrder(tasks []*api.Task, order []task.ID) {
	fromEnd := make(map[task.ID]int, len(order))
	for i, id := range order {
		fromEnd[id] = i - len(order)
	}
	slices.SortStableFunc(tasks, func(a, b *api.Task) int { return fromEnd[a.ID] - fromEnd[b.ID] })
}

// paused reports whether the user, or the pause of a login that tasks are waiting on, has stopped the queue.
func (l *List) paused(queued int) bool {
	q := l.session.Status().Queue
	return q.Paused || queued > 0 && len(q.QuotaPauses) > 0
}

// awaited returns the task that t is to run after, or nil.
func (l *List) awaited(t *api.Task) *api.Task {
	if t.After == nil {
		return nil
	}
	return l.tasks[cmp.Or(t.WaitsFor, t.After.Task)]
}
