package convoy

import (
	"context"
	"fmt"

	"drover/convoy/api"
	"drover/convoy/task"
)

// convoyOf returns the convoy whose rules a turn obeys, or the zero one.
func (r *round) convoyOf(t *turn) (c task.Convoy, err error) {
	id := t.task.Convoy
	if id == "" || t.opinion() {
		return c, nil
	}
	c, known := r.convoys[id]
	if !known {
		if c, err = r.store.FindConvoy(id); err != nil {
			return task.Convoy{}, err
		}
		if r.convoys == nil {
			r.convoys = map[task.ConvoyID]task.Convoy{}
		}
		r.convoys[id] = c
	}
	return c, nil
}

// canary holds a convoy's other tasks until its first is approved.
func (r *round) canary(t *turn) hold {
	switch c, err := r.convoyOf(t); {
	case err != nil:
		return hold{rule: task.HoldConvoyLimit, why: "Its convoy cannot be read"}
	case c.Held() && t.key != c.Canary:
		return hold{rule: task.HoldCanary, why: "Waiting for you to approve the convoy's canary"}
	}
	return hold{}
}

func (r *round) convoyLimit(t *turn) hold {
	c, _ := r.convoyOf(t) // canary has held a turn whose convoy cannot be read.
	if c.Limit == 0 || r.count(func(other *turn) bool { return other.task.Convoy == c.ID && !other.opinion() }) < c.Limit {
		return hold{}
	}
	return hold{rule: task.HoldConvoyLimit, why: fmt.Sprintf("Waiting its turn: the convoy runs %d at once", c.Limit)}
}

// ReleaseConvoy approves the canary, and so lets the other tasks start.
func (e *Engine) ReleaseConvoy(_ context.Context, prefix task.ConvoyID, r api.Release) (api.Convoy, error) {
	c, err := e.store.FindConvoy(prefix)
	if err != nil {
		return api.Convoy{}, err
	}
	if !c.Held() {
		return api.Convoy{}, task.Refuse(task.CodeWrongState, "Convoy %s is not waiting for a canary, so there is nothing to release.", c.ID)
	}
	canary, err := e.store.FindTask(c.Canary)
	if err != nil {
		return api.Convoy{}, err
	}
	if canary.State != task.Ready && canary.State != task.Merged && !r.Unproven {
		return api.Convoy{}, &task.Refusal{Code: task.CodeUnproven, Confirm: "unproven",
			Message: fmt.Sprintf("The canary, task %s, is not ready; see it through first, or release the rest as unproven.", canary.ID)}
	}
	c.Released = true
	if err := e.store.PutConvoy(c); err != nil {
		return api.Convoy{}, err
	}
	e.feed.taskChanged(c.Canary)
	e.redispatch()
	return e.describeConvoy(c)
}
