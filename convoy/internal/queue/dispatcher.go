package queue

import (
	"cmp"
	"context"
	"slices"
	"time"

	"drover/agents"
	"drover/convoy/internal/ledger"
	"drover/convoy/task"
	"drover/store"
)

// request is a change for the dispatcher to make. done is closed after the round that follows it.
type request struct {
	apply func()
	done  chan struct{}
}

// Open reads what the last engine left, and starts the dispatcher.
func (q *Queue) Open(slots int) error {
	record, err := q.Store.Queue()
	if err != nil {
		return err
	}
	settled, _, err := q.Store.Tasks(store.Query{Group: task.GroupNeedsYou})
	if err != nil {
		return err
	}
	q.limits = limits{Queue: record, slots: slots}
	q.running = map[Key]*slot{}
	q.parked = map[task.ID]task.Task{}
	for _, t := range settled {
		if !t.Parked.IsZero() {
			q.parked[t.ID] = t
		}
	}
	q.requests = make(chan request)
	q.stopped = make(chan struct{})
	go q.dispatcher()
	return nil
}

// Close ends the dispatcher. Call Drain first.
func (q *Queue) Close() {
	q.change(func() { close(q.stopped) })
}

func (q *Queue) dispatcher() {
	for {
		var batch []request
		select {
		case first := <-q.requests:
			batch = append(batch, first)
		case <-q.stopped:
			return
		}
		// Changes that arrive together share one round.
		for more := true; more; {
			select {
			case next := <-q.requests:
				batch = append(batch, next)
			default:
				more = false
			}
		}
		for _, r := range batch {
			r.apply()
		}
		q.startWhatMayRun()
		for _, r := range batch {
			close(r.done)
		}
	}
}

// change has the dispatcher call apply, and waits for the round after it.
func (q *Queue) change(apply func()) {
	r := request{apply: apply, done: make(chan struct{})}
	select {
	case q.requests <- r:
		<-r.done
	case <-q.stopped:
	}
}

// Dispatch is for anything that may have ended a hold.
func (q *Queue) Dispatch() {
	if q.measureRoom() {
		q.change(func() {})
	}
}

// startWhatMayRun starts, in order, all work that no rule holds, and notes why the rest waits.
func (q *Queue) startWhatMayRun() {
	if q.closing {
		return
	}
	r := q.newRound()
	// Checks go first, because a person is waiting for them. Turns that have begun go before new ones.
	r.start((*entry).isChecks)
	r.returnSlots()
	r.start(func(e *entry) bool { return !e.isChecks() })
}

// start starts the waiting work of one kind that no rule holds.
func (r *round) start(ofKind func(*entry) bool) {
	q := r.queue
	for _, e := range slices.Clone(q.waiting) {
		// A task can be continued in the instant between settling and freeing its slot.
		if !ofKind(e) || e.editing || q.running[e.key] != nil {
			continue
		}
		hold := r.holdOf(e)
		q.noteHold(e, hold)
		if hold.Why == "" {
			q.remove(e.key)
			q.start(e)
			r.running = append(r.running, e)
		}
	}
}

// noteHold runs on the dispatcher.
func (q *Queue) noteHold(e *entry, hold Hold) {
	if hold == e.hold {
		return
	}
	if hold.Why != "" {
		e.key.log().Info("held in the queue", "rule", hold.Rule)
	}
	q.mu.Lock()
	e.hold = hold
	q.mu.Unlock()
	q.Ledger.Feed.TaskChanged(e.key.Task)
}

// start runs an entry in a slot. It runs on the dispatcher.
func (q *Queue) start(e *entry) *slot {
	ctx, cancel := context.WithCancelCause(context.Background())
	s := &slot{entry: e, cancel: cancel, done: make(chan struct{})}
	q.mu.Lock()
	e.started = time.Now()
	q.running[e.key] = s
	q.mu.Unlock()
	q.Ledger.Feed.TaskChanged(e.key.Task)
	go func() {
		defer close(s.done)
		defer cancel(nil)
		err := e.run(ctx)
		q.change(func() { q.free(s, err) })
		q.Ledger.Feed.TaskChanged(e.key.Task)
	}()
	return s
}

// free runs on the dispatcher.
func (q *Queue) free(s *slot, failure error) {
	if s.stopping {
		q.remove(s.key)
	}
	if failure != nil {
		ledger.Log(s.key.Task).Error("could not be settled", "error", failure)
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	delete(q.running, s.key)
	// The store failed, so the task stays active on disk. A second opinion waits for the next engine.
	if failure != nil && !s.isOpinion() {
		q.stranded = append(q.stranded, s.key.Task)
	}
}

// Requeue lines up the stored tasks as the user arranged them, and then by age.
func (q *Queue) Requeue(queued []task.Task) {
	record := q.currentLimits().Queue
	place := func(t task.Task) int {
		if at := slices.Index(record.Order, t.ID); at >= 0 && !t.Last().Queued.After(record.Arranged) {
			return at
		}
		return len(record.Order)
	}
	slices.SortStableFunc(queued, func(a, b task.Task) int {
		return cmp.Or(cmp.Compare(place(a), place(b)), a.Last().Queued.Compare(b.Last().Queued))
	})
	// First, so that no task is held, even for an instant, for want of a measurement.
	var written []string
	for _, t := range queued {
		written = append(written, diskFolders(t)...)
	}
	q.measureFolders(written)
	q.change(func() {
		for _, t := range queued {
			q.append(Key{Task: t.ID})
		}
	})
}

// Drain lets nothing more start, and ends what runs with halt. wait returns when all of that has settled.
func (q *Queue) Drain(halt agents.Halt) (wait func()) {
	var ending []*slot
	q.change(func() {
		q.setClosing()
		for _, s := range q.running {
			s.cancel(halt)
			ending = append(ending, s)
		}
	})
	return func() {
		for _, s := range ending {
			<-s.done
		}
	}
}

// CloseIfIdle lets nothing more start, unless something runs. It returns how much does.
func (q *Queue) CloseIfIdle() (running int) {
	q.change(func() {
		running = len(q.running)
		if running == 0 {
			q.setClosing()
		}
	})
	return running
}

// StopStarting lets nothing more start, and returns how much runs.
func (q *Queue) StopStarting() (running int) {
	q.change(func() {
		q.setClosing()
		running = len(q.running)
	})
	return running
}

func (q *Queue) setClosing() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closing = true
}

// Closing reports whether the engine is quitting.
func (q *Queue) Closing() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.closing
}
