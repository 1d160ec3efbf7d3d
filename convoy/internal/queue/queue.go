// Package queue decides what runs when. It starts all work: turns, second opinions and checks.
//
// One goroutine, the dispatcher, makes every change to the queue, and follows
// each with a round in which it starts what no rule holds. So it reads the store
// with no lock held. The lock only lets other goroutines read the queue's state.
package queue

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"drover/agents"
	"drover/agents/proc"
	"drover/convoy/internal/ledger"
	"drover/convoy/task"
	"drover/store"
)

// Key names a piece of work. With only a task, it is that task's next turn or a new run of its checks.
type Key struct {
	Task task.ID
	// Opinion is the number of a second opinion.
	Opinion int
	// Trial marks the checks that run before a merge or a push.
	Trial bool
}

func (k Key) log() *slog.Logger { return ledger.LogOf(task.Key{Task: k.Task, Opinion: k.Opinion}) }

// Worker carries out one kind of work.
type Worker struct {
	// Run takes the work to its end. It fails only if the store does.
	Run func(context.Context, task.ID) error
	// Abandon settles work that is stored as active, and that nothing is running.
	Abandon func(context.Context, task.Task, agents.Halt) error
}

// Queue holds the work that waits, and the work that has a slot.
type Queue struct {
	Store  *store.Store
	Ledger *ledger.Ledger
	Now    func() time.Time
	// Turns and Opinions do the work that the queue starts.
	Turns, Opinions Worker
	// EnvironmentHold and ScheduleHold are rules that other services know the facts for.
	EnvironmentHold func(task.Task) Hold
	ScheduleHold    func(scheduleID string) Hold
	// JoinHold is asked about a task that is to start from work which has to be put together first.
	JoinHold func(task.Task) Hold

	requests chan request
	stopped  chan struct{}
	meter    proc.Meter

	// Only the dispatcher changes these, under mu. It may read them without it.
	mu      sync.Mutex
	limits  limits
	waiting []*entry
	running map[Key]*slot
	closing bool

	// Any goroutine may change these, under mu.
	room  room
	loads map[task.ID]task.Load
	// parked holds the tasks that wait for the pause of their login to end, as they were when parked.
	parked map[task.ID]task.Task
	// parkings counts how often a task has been parked.
	parkings int
	// stranded holds the tasks whose turn ended while the store could not be written to.
	stranded     []task.ID
	sleepProblem string
}

// entry is a piece of work, waiting or running.
type entry struct {
	key Key
	// task is the record as it was when the work was queued or last edited.
	task task.Task
	run  func(context.Context) error
	hold Hold
	// started is when the work was given its slot.
	started time.Time
	// editing keeps a waiting entry from starting while its task is changed.
	editing bool
	// lent counts the calls in which a running turn waits for its subtasks.
	lent int
	// aside marks a running turn that holds no slot, because it waits for a person.
	aside bool
	// returned is set while such a turn asks for a slot again, and closed when it has one.
	returned chan struct{}
}

// attempt returns the task's last attempt, or its opinion's.
func (e *entry) attempt() *task.Attempt {
	if e.isOpinion() {
		return &e.task.LastOpinion().Attempt
	}
	return e.task.Last()
}

func (e *entry) isOpinion() bool { return e.key.Opinion != 0 }

// isChecks reports work that starts no agent.
func (e *entry) isChecks() bool {
	return e.key.Trial || !e.isOpinion() && e.task.State == task.Checking
}

func (e *entry) isTurn() bool { return !e.isOpinion() && !e.isChecks() }

// startsByItself reports waiting work that needs neither the user nor other work to end.
func (e *entry) startsByItself() bool { return e.hold.Timed || e.hold.Why == "" }

// slot is an entry that is running.
type slot struct {
	*entry
	cancel context.CancelCauseFunc
	// stopping also drops a next turn that the work queues as it ends. Only the dispatcher uses it.
	stopping bool
	// done is closed when the work has settled and the slot is free.
	done chan struct{}
}

// Add puts work that is stored as queued, or as checking, at the end of the queue.
// It returns once the work has started or has been told why it waits.
func (q *Queue) Add(key Key) {
	if t, err := q.Store.FindTask(key.Task); err == nil {
		q.measureFolders(diskFolders(t))
	}
	q.change(func() { q.append(key) })
}

// append runs on the dispatcher.
func (q *Queue) append(key Key) {
	t, err := q.Store.FindTask(key.Task)
	if err != nil {
		ledger.Log(key.Task).Error("could not be queued", "error", err)
		return
	}
	if q.indexOf(key) >= 0 {
		return
	}
	worker := q.workerOf(key)
	q.appendEntry(&entry{key: key, task: t, run: func(ctx context.Context) error { return worker.Run(ctx, key.Task) }})
}

func (q *Queue) appendEntry(e *entry) {
	q.mu.Lock()
	at := len(q.waiting)
	// A turn that the provider failed keeps its place, so that one task does all the trying.
	if a := e.attempt(); e.isTurn() && a.Repeats && a.Cause == task.CauseAutopilot {
		at = 0
	}
	q.waiting = slices.Insert(q.waiting, at, e)
	q.mu.Unlock()
	q.Ledger.Feed.TaskChanged(e.key.Task)
}

func (q *Queue) workerOf(key Key) Worker {
	if key.Opinion != 0 {
		return q.Opinions
	}
	return q.Turns
}

// indexOf returns where work waits, or -1. It runs on the dispatcher, or under mu.
func (q *Queue) indexOf(key Key) int {
	return slices.IndexFunc(q.waiting, func(e *entry) bool { return e.key == key })
}

// remove runs on the dispatcher.
func (q *Queue) remove(key Key) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting = slices.DeleteFunc(q.waiting, func(e *entry) bool { return e.key == key })
}

// TakeSlot waits until the checks before a merge or a push may run. The caller then runs them, and calls release.
func (q *Queue) TakeSlot(ctx context.Context, t task.Task) (release func(), err error) {
	key := Key{Task: t.ID, Trial: true}
	started := make(chan struct{})
	q.change(func() {
		q.appendEntry(&entry{key: key, task: t, run: func(held context.Context) error {
			close(started)
			<-held.Done()
			return nil
		}})
	})
	release = func() { q.halt(key) }
	select {
	case <-started:
		return release, nil
	case <-ctx.Done():
		release()
		return nil, context.Cause(ctx)
	}
}

// BeginEdit keeps a task's turn from starting until end is called, so that it never starts half edited.
// waiting is false if the task has no turn in the queue.
func (q *Queue) BeginEdit(id task.ID) (waiting bool, end func()) {
	key := Key{Task: id}
	q.change(func() {
		if at := q.indexOf(key); at >= 0 && q.waiting[at].isTurn() {
			waiting = true
			q.waiting[at].editing = true
		}
	})
	return waiting, func() { q.change(func() { q.reload(key) }) }
}

// reload reads a waiting entry's task again. It runs on the dispatcher.
func (q *Queue) reload(key Key) {
	at := q.indexOf(key)
	if at < 0 {
		return
	}
	e := q.waiting[at]
	e.editing = false
	t, err := q.Store.FindTask(key.Task)
	switch {
	case err != nil:
	case t.State == task.Draft:
		q.remove(key)
	default:
		q.mu.Lock()
		e.task = t
		q.mu.Unlock()
	}
}

// Stop ends a task's turn or checks, whether they wait or run, and returns once the task has settled.
func (q *Queue) Stop(ctx context.Context, id task.ID) error {
	q.halt(Key{Task: id})
	t, err := q.Store.FindTask(id)
	if err != nil || !t.State.Active() {
		return err
	}
	return q.Turns.Abandon(ctx, t, agents.HaltStop)
}

// StopOpinion is Stop for a task's second opinion, if one is under way.
func (q *Queue) StopOpinion(ctx context.Context, t task.Task) error {
	if o := t.LastOpinion(); o == nil || !o.State().Active() {
		return nil
	}
	q.halt(Key{Task: t.ID, Opinion: len(t.Opinions)})
	t, err := q.Store.FindTask(t.ID)
	if err != nil || !t.LastOpinion().State().Active() {
		return err
	}
	return q.Opinions.Abandon(ctx, t, agents.HaltStop)
}

// halt takes work off the queue or, if it has a slot, stops it and waits.
func (q *Queue) halt(key Key) {
	var running *slot
	q.change(func() {
		q.remove(key)
		running = q.running[key]
		if running != nil {
			key.log().Info("told to stop")
			running.stopping = true
			running.cancel(agents.HaltStop)
		}
	})
	if running != nil {
		<-running.done
	}
}

// Recover gives a slot at once to settling work that an earlier engine left active.
// The channel is closed when it has settled.
func (q *Queue) Recover(key Key, t task.Task, settle func(context.Context) error) (done <-chan struct{}) {
	q.change(func() { done = q.start(&entry{key: key, task: t, run: settle}).done })
	return done
}

// Stranded returns, once, the tasks whose turn ended while the store could not be written to.
func (q *Queue) Stranded() []task.ID {
	q.mu.Lock()
	defer q.mu.Unlock()
	stranded := q.stranded
	q.stranded = nil
	return stranded
}

// Rescue takes up a stranded task, which the caller has claimed.
func (q *Queue) Rescue(t task.Task) {
	key := Key{Task: t.ID}
	q.change(func() {
		switch {
		case q.closing || q.running[key] != nil || !t.State.Active():
		case t.State == task.Queued:
			q.append(key)
		default:
			q.start(&entry{key: key, task: t, run: func(ctx context.Context) error { return q.Turns.Abandon(ctx, t, agents.HaltInterrupt) }})
		}
	})
}
