package queue

import (
	"maps"
	"slices"
	"time"

	"drover/convoy/internal/ledger"
	"drover/convoy/task"
)

// Resumption returns when a parked task goes on, and with whom. The time is zero while that waits for the user.
func (q *Queue) Resumption(t *task.Task) (time.Time, task.Login) {
	return q.currentLimits().resumption(t, q.Now())
}

func (l limits) resumption(t *task.Task, now time.Time) (time.Time, task.Login) {
	login := t.Last().Login()
	soonest := t.Parked.Add(leastWait)
	if t.Last().Verdict.Reason == task.Auth {
		soonest = now
	}
	if to, can := l.fallback(t, now); can {
		return soonest, to
	}
	// Only the autopilot parks a task for a sign-in, though it may have been switched off since.
	pause, found := l.pauseOver(t.Last().Options, t.Autopilot != nil)
	if found && (pause.NeedsUser() || pause.Until.After(soonest)) {
		return pause.Until, login
	}
	return soonest, login
}

// MayPark reports whether a task that has just settled should go on by itself after a usage limit.
// The autopilot decides that for its own tasks.
func MayPark(t *task.Task) bool {
	if t.Autopilot.On() {
		return false
	}
	strikes := 0
	for _, a := range slices.Backward(t.Attempts) {
		if a.Verdict == nil || a.Verdict.Reason != task.Quota {
			break
		}
		strikes++
		if a.Cause == "" {
			break
		}
	}
	return strikes > 0 && strikes < mostStrikes
}

// Park notes a task that is stored as waiting for its login's pause to end.
func (q *Queue) Park(t task.Task) {
	ledger.Log(t.ID).Info("waits for the pause of its login to end")
	q.mu.Lock()
	q.parked[t.ID] = t
	q.parkings++
	q.mu.Unlock()
	q.Ledger.Feed.TaskChanged(t.ID)
}

// ParkedTasks returns the parked tasks, oldest first, and forgets those that have moved on.
func (q *Queue) ParkedTasks() (tasks []task.Task) {
	q.mu.Lock()
	ids := slices.Collect(maps.Keys(q.parked))
	parkings := q.parkings
	q.mu.Unlock()
	var movedOn []task.ID
	for _, id := range ids {
		if t, err := q.Store.FindTask(id); err == nil && !t.Parked.IsZero() {
			tasks = append(tasks, t)
		} else {
			movedOn = append(movedOn, id)
		}
	}
	q.mu.Lock()
	// One of them may have been parked again since it was read. Then the next look decides.
	if parkings == q.parkings {
		for _, id := range movedOn {
			delete(q.parked, id)
		}
	}
	q.mu.Unlock()
	if len(movedOn) > 0 {
		q.Ledger.Feed.StatusChanged()
	}
	slices.SortFunc(tasks, func(a, b task.Task) int { return a.Created.Compare(b.Created) })
	return tasks
}
