package queue

import (
	"fmt"

	"drover/convoy/task"
)

// The rules in this file hold a task because of other tasks.

// subtasksAtWork holds the turn that tells a parent, until there is all to tell.
func (r *round) subtasksAtWork(e *entry) Hold {
	if e.attempt().Cause != task.CauseSubtasks {
		return Hold{}
	}
	children, err := r.queue.Store.Subtasks(&e.task)
	if err != nil {
		return Hold{Rule: task.HoldSubtasks, Why: "Its subtasks cannot be read"}
	}
	if n := Unsettled(children); n > 0 {
		return Hold{Rule: task.HoldSubtasks, Why: "Waiting for " + task.Count(n, "subtask")}
	}
	return Hold{}
}

// Unsettled counts the subtasks that have yet to end.
func Unsettled(children []task.Task) (n int) {
	for _, child := range children {
		if _, settled := child.Ending(); !settled {
			n++
		}
	}
	return n
}

// convoyOf returns the convoy whose rules an entry obeys, or the zero one.
func (r *round) convoyOf(e *entry) (task.Convoy, error) {
	id := e.task.Convoy
	if id == "" || e.isOpinion() {
		return task.Convoy{}, nil
	}
	if c, known := r.convoys[id]; known {
		return c, nil
	}
	c, err := r.queue.Store.FindConvoy(id)
	if err != nil {
		return task.Convoy{}, err
	}
	r.convoys[id] = c
	return c, nil
}

// canary holds a convoy's other tasks until its first is approved.
func (r *round) canary(e *entry) Hold {
	switch c, err := r.convoyOf(e); {
	case err != nil:
		return Hold{Rule: task.HoldConvoyLimit, Why: "Its convoy cannot be read"}
	case c.Held() && e.key.Task != c.Canary:
		return Hold{Rule: task.HoldCanary, Why: "Waiting until the convoy's canary is approved"}
	}
	return Hold{}
}

func (r *round) convoyLimit(e *entry) Hold {
	c, _ := r.convoyOf(e) // canary has held a turn whose convoy cannot be read.
	belongs := func(other *entry) bool { return other.task.Convoy == c.ID && !other.isOpinion() }
	if c.Limit == 0 || r.hasRoom(r.count(belongs), c.Limit) {
		return Hold{}
	}
	return Hold{Rule: task.HoldConvoyLimit, Why: fmt.Sprintf("Waiting its turn: the convoy runs %d at once", c.Limit)}
}
