package asking

import (
	"time"

	"drover/convoy/internal/ledger"
	"drover/convoy/task"
)

// refresh has the clocks brought in line with the task's record.
func (d *OpenRequests) refresh() {
	select {
	case d.changed <- struct{}{}:
	default:
	}
}

// keepClocks runs until the turn is over. It holds the turn's time limit while the
// task waits for its user, and denies each petition whose deadline has passed.
func (d *OpenRequests) keepClocks() {
	var releaseLimit func()
	var nextDeadline <-chan time.Time
	for {
		select {
		case <-d.over:
			return
		case <-d.changed:
		case <-nextDeadline:
		}
		t, err := d.service.Store.FindTask(d.id)
		if err != nil {
			ledger.Log(d.id).Error("its permission requests could not be read", "error", err)
			continue
		}
		waiting := t.State == task.Waiting
		if waiting && releaseLimit == nil {
			releaseLimit = d.live.Hold()
		}
		if !waiting && releaseLimit != nil {
			releaseLimit()
			releaseLimit = nil
			// The time spent waiting was no silence of the agent's.
			d.service.Turns.NoteOutput(task.Key{Task: d.id}, nil)
		}
		nextDeadline = d.expire(t)
	}
}

// expire denies the petitions that are due. It returns the alarm for the next, or nil.
func (d *OpenRequests) expire(t task.Task) <-chan time.Time {
	var next time.Time
	for _, p := range openPetitions(t) {
		if !p.Deadline.After(time.Now()) {
			d.decideSoon(task.Decision{Key: p.Key, By: task.ByNobody})
		} else if next.IsZero() || p.Deadline.Before(next) {
			next = p.Deadline
		}
	}
	if next.IsZero() {
		return nil
	}
	return time.After(time.Until(next))
}
