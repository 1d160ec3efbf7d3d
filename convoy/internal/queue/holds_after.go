package queue

import (
	"slices"

	"drover/convoy/internal/ledger"
	"drover/convoy/task"
)

// predecessor holds a task until all that it follows are ready or merged. One that has failed is named first.
func (r *round) predecessor(e *entry) Hold {
	if e.task.After.Task == "" || !e.task.Floating {
		return Hold{}
	}
	// The autopilot may have been switched since the task was queued.
	t, err := r.queue.Store.FindTask(e.task.ID)
	if err != nil {
		t = e.task
	}
	var waits []Hold
	joins := len(t.After.Also) > 0
	for _, id := range t.Predecessors() {
		before, err := r.queue.Store.FindTask(id)
		if err != nil {
			return Hold{Rule: task.HoldAfterFailed, On: id, Why: "Held: task " + string(id) + ", which it follows, cannot be read"}
		}
		switch hold := holdBehind(t, before); hold.Rule {
		case task.HoldAfterFailed:
			return hold
		case task.HoldAfter:
			waits = append(waits, hold)
		}
		joins = joins || t.After.Merged && before.State != task.Merged
	}
	switch {
	case len(waits) > 1:
		waits[0].Why += ", and for " + task.Count(len(waits)-1, "other task")
		return waits[0]
	case len(waits) == 1:
		return waits[0]
	case joins:
		return r.queue.JoinHold(t)
	}
	return Hold{}
}

// holdBehind returns why t waits for one of its predecessors.
func holdBehind(t, before task.Task) Hold {
	name := before.Named()
	failed := func(how string) Hold {
		return Hold{Rule: task.HoldAfterFailed, On: before.ID, Why: "Held: " + name + ", which it follows, " + how}
	}
	wait := Hold{Rule: task.HoldAfter, On: before.ID, Why: "Waiting for " + name}
	switch {
	case before.State == task.Merged:
		return Hold{}
	case before.State == task.Ready && (!t.After.Merged || rehearsalWillDo(t, before)):
		return Hold{}
	case before.State == task.NeedsAttention && before.Parked.IsZero():
		return failed("needs attention")
	case before.State == task.Stopped, before.State == task.Discarded:
		return failed("was " + string(before.State))
	case before.State == task.Draft:
		wait.Why += ", which is a draft"
	case t.After.Merged && !rehearsalWillDo(t, before):
		wait.Why += " to be merged"
	}
	return wait
}

// rehearsalWillDo reports whether t, which waits for a merge, may start from the rehearsal of that merge.
// Work in a project that t lacks would reach it only through a real one.
func rehearsalWillDo(t, before task.Task) bool {
	elsewhere := slices.ContainsFunc(before.Workspaces, func(w task.Workspace) bool { return ledger.WorkspaceIn(t, w.Project) == nil })
	return t.Autopilot.On() && before.Autopilot.On() && !elsewhere
}
