package queue

import (
	"slices"

	"drover/convoy/task"
)

// A running turn that only waits lets other work use its slot: any work while it
// waits for a person, and subtasks while it waits for its own.

// overrun is how many times a limit the turns that return from waiting for a person may fill.
// Within that an answer takes effect at once. Nothing new starts until the limit is kept again.
const overrun = 2

// returnRules hold a turn that has its answer. It has its memory already, and was let start.
var returnRules = []rule{(*round).agentLimit, (*round).projectLimit, (*round).convoyLimit, (*round).slotsFull}

// SetAside frees the slot of a running turn that waits for a person, until [Queue.TakeBack].
func (q *Queue) SetAside(id task.ID) {
	q.changeRunning(id, func(e *entry) {
		e.aside = true
		e.returned = nil
		e.hold = Hold{}
	})
}

// TakeBack asks for a slot for a turn that was set aside. The channel is closed once the
// turn has one, which it already is on return if there was room.
func (q *Queue) TakeBack(id task.ID) <-chan struct{} {
	returned := make(chan struct{})
	close(returned)
	q.changeRunning(id, func(e *entry) {
		if !e.aside {
			return
		}
		if e.returned == nil {
			e.returned = make(chan struct{})
		}
		returned = e.returned
	})
	return returned
}

// LendSlot lets a running task's subtasks use its slot, until takeBack is called.
func (q *Queue) LendSlot(id task.ID) (takeBack func()) {
	var lender *entry
	q.changeRunning(id, func(e *entry) {
		lender = e
		e.lent++
	})
	return func() {
		q.changeRunning(id, func(e *entry) {
			if e == lender {
				e.lent--
			}
		})
	}
}

// changeRunning changes the entry of a task's turn, if that runs.
func (q *Queue) changeRunning(id task.ID, change func(*entry)) {
	q.change(func() {
		s := q.running[Key{Task: id}]
		if s == nil {
			return
		}
		q.mu.Lock()
		change(s.entry)
		q.mu.Unlock()
		q.Ledger.Feed.TaskChanged(id)
	})
}

// returnSlots gives slots to the turns that ask for theirs back, oldest task first. It runs on the dispatcher.
func (r *round) returnSlots() {
	q := r.queue
	for _, e := range slices.Clone(r.aside) {
		if e.returned == nil {
			continue
		}
		seen := *r.seenBy(e)
		// Otherwise a run of answers would keep the limits full, and the checks waiting.
		seen.mayOverrun = !slices.ContainsFunc(q.waiting, (*entry).isChecks)
		hold := seen.firstHold(returnRules, e)
		q.noteHold(e, hold)
		if hold.Why != "" {
			continue
		}
		e.key.log().Info("has a slot again")
		q.mu.Lock()
		close(e.returned)
		e.returned = nil
		e.aside = false
		q.mu.Unlock()
		q.Ledger.Feed.TaskChanged(e.key.Task)
		r.aside = slices.DeleteFunc(r.aside, func(other *entry) bool { return other == e })
		r.running = append(r.running, e)
	}
}

// hasRoom reports whether a limit lets one more run beside those that do.
func (r *round) hasRoom(running, limit int) bool {
	if r.mayOverrun {
		limit *= overrun
	}
	return running < limit
}
