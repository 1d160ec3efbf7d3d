package convoy

import (
	"cmp"
	"context"
	"log"
	"slices"
	"time"

	"drover/agents"
	"drover/convoy/api"
	"drover/convoy/task"
)

// run is an attempt that holds a slot.
type run struct {
	turn   *turn
	cancel context.CancelCauseFunc
	// done is closed when the task has settled and the slot is free.
	done chan struct{}

	// The rest is guarded by Engine.mu.
	live       *agents.Live
	desk       *desk
	activity   string
	retrying   bool
	lastOutput time.Time
}

// enqueue takes a task, or the key of an opinion, that is stored as queued.
func (e *Engine) enqueue(key task.ID) {
	e.mu.Lock()
	e.lineUp(key)
	e.mu.Unlock()
	e.redispatch()
}

// lineUp puts a turn at the end of the queue. The caller holds e.mu.
func (e *Engine) lineUp(key task.ID) {
	t, err := e.store.FindTask(ownerOf(key))
	if err != nil {
		log.Printf("task %s: %v", key, err)
		return
	}
	if e.place(key) < 0 {
		e.queue = append(e.queue, turnOf(key, t))
	}
	e.feed.taskChanged(key)
}

// place returns where a turn stands in the queue, or -1. The caller holds e.mu.
func (e *Engine) place(key task.ID) int {
	return slices.IndexFunc(e.queue, func(t *turn) bool { return t.key == key })
}

// redispatch is for a change that may have ended a hold.
func (e *Engine) redispatch() {
	e.gauge()
	e.mu.Lock()
	defer e.mu.Unlock()
	e.dispatch()
}

// dispatch starts, in order, every turn that no rule holds, and notes why the
// others wait. The caller holds e.mu.
func (e *Engine) dispatch() {
	if e.closing || len(e.queue) == 0 {
		return
	}
	r := round{Engine: e, now: e.keeper.now()}
	for _, run := range e.runs {
		r.running = append(r.running, run.turn)
	}
	e.queue = slices.DeleteFunc(e.queue, func(t *turn) bool {
		if e.runs[t.key] != nil {
			// Continued in the instant between settling and freeing its slot.
			return false
		}
		if h := r.holdOf(t); h != t.hold {
			t.hold = h
			e.feed.taskChanged(t.key)
		}
		if t.hold.why != "" {
			return false
		}
		work := e.runAttempt
		if t.opinion() {
			work = e.runOpinion
		}
		r.running = append(r.running, e.occupy(t.key, t.task, work).turn)
		return true
	})
}

// occupy runs work for a task, or for its opinion, in a slot. The caller holds e.mu.
func (e *Engine) occupy(id task.ID, t task.Task, work func(context.Context, task.ID) error) *run {
	ctx, cancel := context.WithCancelCause(e.ForTask(context.Background(), t.ID))
	e.environs.Refresh(t)
	r := &run{turn: turnOf(id, t), cancel: cancel, done: make(chan struct{})}
	e.runs[id] = r
	go func() {
		defer close(r.done)
		defer cancel(nil)
		err := work(ctx, id)
		e.mu.Lock()
		defer e.mu.Unlock()
		if err != nil {
			// The store failed, so the task stays active on disk.
			log.Printf("task %s: %v", id, err)
			e.stranded = append(e.stranded, id)
		}
		delete(e.runs, id)
		e.dispatch()
		e.feed.taskChanged(id)
	}()
	return r
}

// Stop ends an active task's attempt, and returns once the task has settled.
// A task that has already settled only stops waiting for a usage limit to reset.
func (e *Engine) Stop(ctx context.Context, prefix task.ID) (api.Task, error) {
	t, release, err := e.claim(ctx, prefix)
	if err != nil {
		return api.Task{}, err
	}
	defer release()

	e.halt(t.ID)
	if t, err = e.store.FindTask(t.ID); err == nil && t.State.Active() {
		err = e.settleFromJournal(ctx, t, agents.HaltStop)
	} else if err == nil {
		err = e.cancelParking(t)
	}
	if err = cmp.Or(err, e.stopSubtasks(ctx, t)); err != nil {
		return api.Task{}, err
	}
	detail, err := e.Task(ctx, t.ID)
	return detail.Task, err
}

// halt takes work off the queue or, if it has a slot, stops it and waits.
func (e *Engine) halt(key task.ID) {
	e.mu.Lock()
	e.queue = slices.DeleteFunc(e.queue, func(t *turn) bool { return t.key == key })
	r := e.runs[key]
	if r != nil {
		// Under the lock, so that failed checks cannot queue the task again.
		r.cancel(agents.HaltStop)
	}
	e.mu.Unlock()
	if r != nil {
		<-r.done
		// It may have been queueing a follow-up just then.
		e.halt(key)
	}
}

// Wait returns the task as soon as it is not active.
func (e *Engine) Wait(ctx context.Context, prefix task.ID) (api.Task, error) {
	t, err := e.store.FindTask(prefix)
	if err != nil {
		return api.Task{}, err
	}
	if err := e.refuseEndlessWait(ctx, t); err != nil {
		return api.Task{}, err
	}
	err = e.feed.follow(ctx, t.ID, func() (done bool, err error) {
		t, err = e.store.FindTask(t.ID)
		return !t.State.Active(), err
	})
	if err != nil {
		return api.Task{}, err
	}
	return e.summarize(t), nil
}

// holdOn returns why a turn waits, if it is in the queue. The caller holds e.mu.
func (e *Engine) holdOn(key task.ID) (h hold) {
	if at := e.place(key); at >= 0 {
		h = e.queue[at].hold
	}
	return h
}
