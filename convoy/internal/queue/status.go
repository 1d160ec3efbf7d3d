package queue

import (
	"strings"
	"time"

	"drover/convoy/api"
	"drover/convoy/task"
)

// Status says what waits, and whether any of it will start by itself.
func (q *Queue) Status() api.QueueStatus {
	now := q.Now()
	q.mu.Lock()
	defer q.mu.Unlock()
	status := api.QueueStatus{Paused: q.limits.Paused, Order: []task.ID{}, QuotaPauses: []task.QuotaPause{}, Pending: q.parkedGoesOn(now)}
	for _, e := range q.waiting {
		status.Pending = status.Pending || e.startsByItself()
		if e.isTurn() {
			status.Order = append(status.Order, e.key.Task)
		}
	}
	// A turn that waits for a person goes on when its wait is over.
	status.Pending = status.Pending || q.countAside() > 0
	for _, pause := range q.limits.Pauses {
		if pause.InForce(now) {
			status.QuotaPauses = append(status.QuotaPauses, pause)
		}
	}
	return status
}

// parkedGoesOn reports whether a parked task will run with nobody acting. It runs under mu.
func (q *Queue) parkedGoesOn(now time.Time) bool {
	for _, t := range q.parked {
		if at, _ := q.limits.resumption(&t, now); !at.IsZero() {
			return !q.limits.Paused
		}
	}
	return false
}

// Use counts the slots that are busy, all slots, the work that has yet to start, and the turns that are set aside.
func (q *Queue) Use() (busy, slots, waiting, aside int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	var holders, lenders, borrowers int
	for _, s := range q.running {
		if s.aside {
			continue
		}
		holders++
		if s.lent > 0 {
			lenders++
		}
		if s.task.Parent != "" {
			borrowers++
		}
	}
	// A slot that a subtask has borrowed counts once.
	busy = max(holders-min(lenders, borrowers), min(holders, 1))
	return busy, q.limits.slots, len(q.waiting), q.countAside()
}

// countAside runs under mu.
func (q *Queue) countAside() (n int) {
	for _, s := range q.running {
		if s.aside {
			n++
		}
	}
	return n
}

// Describe returns the queue with its settings and the day's spending.
func (q *Queue) Describe() (described api.Queue, err error) {
	described = api.Queue{QueueStatus: q.Status(), Settings: q.Settings()}
	if described.Settings.KeepAwake {
		q.mu.Lock()
		described.SleepProblem = q.sleepProblem
		q.mu.Unlock()
	}
	described.Today, err = q.today()
	return described, err
}

// HoldOn returns why work waits. It is zero for work that does not.
func (q *Queue) HoldOn(key Key) Hold {
	q.mu.Lock()
	defer q.mu.Unlock()
	if at := q.indexOf(key); at >= 0 {
		return q.waiting[at].hold
	}
	if s := q.running[key]; s != nil {
		return s.hold
	}
	return Hold{}
}

// LendsSlot reports whether a running task is waiting for its subtasks.
func (q *Queue) LendsSlot(id task.ID) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	s := q.running[Key{Task: id}]
	return s != nil && s.lent > 0
}

// TaskOf returns a task that an agent is working on, or "".
func (q *Queue) TaskOf(agent task.AgentID) task.ID {
	q.mu.Lock()
	defer q.mu.Unlock()
	for key, s := range q.running {
		if !s.isChecks() && s.attempt().Agent == agent {
			return key.Task
		}
	}
	return ""
}

// DescribeTask adds what the queue knows of a task to its summary.
func (q *Queue) DescribeTask(t task.Task, summary *api.Task) {
	if a := q.Allowance(&t); a.Budget != (task.Budget{}) {
		summary.Allowance = &a
	}
	q.mu.Lock()
	load, measured := q.loads[t.ID]
	q.mu.Unlock()
	if measured && t.State.Group() == task.GroupWorking {
		summary.Load = &load
	}
	if t.Parked.IsZero() {
		return
	}
	at, to := q.Resumption(&t)
	summary.ResumesAt = at
	switch {
	case at.IsZero():
		summary.Advice += " It also goes on, with the tasks behind it, when you resume the queue."
	case to != t.Last().Login():
		summary.Advice = "It is handed to " + to.String() + " " + task.Moment(at, q.Now()) + "."
	default:
		summary.Advice = "It goes on by itself " + task.Moment(at, q.Now()) + "."
	}
	summary.Advice = strings.TrimSpace(summary.Advice + " " + q.currentLimits().unfit[t.Last().Login()])
}
