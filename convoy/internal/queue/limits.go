package queue

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/store"
)

const defaultMinFreeMemoryMB = 200

// limits are the user's settings, and the pauses in force. A copy is safe to read
// without the lock, because its slices and maps are replaced and never changed.
type limits struct {
	store.Queue
	slots int
	// unfit says why a login's fallback could not take over during its pause.
	unfit map[task.Login]string
}

func (l limits) settings() task.QueueSettings {
	return *cmp.Or(l.Settings, &task.QueueSettings{MinFreeMemoryMB: defaultMinFreeMemoryMB, KeepAwake: true})
}

func (q *Queue) currentLimits() limits {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.limits
}

// changeLimits stores a change, and starts what it lets start. change reports whether it changed anything.
func (q *Queue) changeLimits(change func(*limits) bool) (err error) {
	q.change(func() { err = q.storeLimits(change) })
	return err
}

// storeLimits runs on the dispatcher.
func (q *Queue) storeLimits(change func(*limits) bool) error {
	next := q.limits
	next.Pauses = slices.Clone(next.Pauses)
	next.unfit = map[task.Login]string{}
	maps.Copy(next.unfit, q.limits.unfit)
	if !change(&next) {
		return nil
	}
	if err := q.Store.PutQueue(next.Queue); err != nil {
		return err
	}
	q.mu.Lock()
	q.limits = next
	parked := slices.Collect(maps.Keys(q.parked))
	q.mu.Unlock()
	for _, id := range parked {
		q.Ledger.Feed.TaskChanged(id)
	}
	q.Ledger.Feed.StatusChanged()
	return nil
}

// Settings returns the queue's settings.
func (q *Queue) Settings() task.QueueSettings { return q.currentLimits().settings() }

// SetSettings replaces them with settings that have been checked.
func (q *Queue) SetSettings(settings task.QueueSettings) error {
	return q.changeLimits(func(l *limits) bool {
		l.Settings = &settings
		clear(l.unfit)
		return true
	})
}

// SetSlots changes how much runs at once. A lower limit stops nothing that runs.
func (q *Queue) SetSlots(slots int) {
	q.change(func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.limits.slots = slots
	})
	q.Ledger.Feed.StatusChanged()
}

// Pause lets no further turn start. Those that run go on.
func (q *Queue) Pause() error {
	return q.changeLimits(func(l *limits) bool {
		l.Paused = true
		return true
	})
}

// Resume ends the user's pause and every pause of a login.
func (q *Queue) Resume() error {
	q.measureRoom()
	return q.changeLimits(func(l *limits) bool {
		l.Paused = false
		for i := range l.Pauses {
			l.Pauses[i].Until = q.Now()
		}
		return true
	})
}

// MoveTask reorders the queue.
func (q *Queue) MoveTask(ref task.Ref, m api.Move) error {
	moved, err := q.Store.FindRef(ref)
	if err != nil {
		return err
	}
	var before task.Task
	if m.Before != "" {
		if before, err = q.Store.FindTask(task.ParseRef(m.Before).ID); err != nil {
			return err
		}
	}
	q.change(func() { err = q.move(moved.ID, before.ID) })
	return err
}

// move puts a task before another or, for "", at the end. It runs on the dispatcher.
func (q *Queue) move(id, before task.ID) error {
	for _, named := range []task.ID{id, cmp.Or(before, id)} {
		if at := q.indexOf(Key{Task: named}); at < 0 || !q.waiting[at].isTurn() {
			return task.Refuse(task.CodeWrongState, "Task %s is not in the queue; `drover queue` shows those that are.", named)
		}
	}
	if id == before {
		return nil
	}
	q.mu.Lock()
	from := q.indexOf(Key{Task: id})
	moved := q.waiting[from]
	q.waiting = slices.Delete(q.waiting, from, from+1)
	to := len(q.waiting)
	if before != "" {
		to = q.indexOf(Key{Task: before})
	}
	q.waiting = slices.Insert(q.waiting, to, moved)
	q.mu.Unlock()
	return q.storeLimits(func(l *limits) bool {
		l.Order = q.Status().Order
		l.Arranged = time.Now()
		return true
	})
}
