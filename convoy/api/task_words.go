package api

import "drover/convoy/task"

// Proven reports whether a task is ready, with checks that passed and that it has not weakened, and may still land.
func (t Task) Proven() bool {
	return t.State == task.Ready && t.Checks == task.StandingPassed && len(t.Held) == 0 && t.LostTo == ""
}

// Label returns the task's state in words.
func (t Task) Label() string {
	if t.State == task.Ready && t.LostTo != "" {
		return "Lost the race"
	}
	if t.State == task.Ready && len(t.Held) > 0 {
		return "Held for a look"
	}
	return t.State.Label()
}

// Shortfall says in a few words why a ready task is not proven. It is "" for any other task.
func (t Task) Shortfall() string {
	switch {
	case t.State != task.Ready || t.Proven():
		return ""
	case t.LostTo != "":
		return "lost the race"
	case len(t.Held) > 0:
		return "held for a look"
	}
	return t.Checks.Label()
}

// LeftOutBecause says why [Client.QueueMerges] left a task out, or is "" if it took it.
func (t Task) LeftOutBecause() string {
	if t.MergeQueue == nil || t.MergeQueue.Pending() {
		return ""
	}
	return t.MergeQueue.Detail
}
