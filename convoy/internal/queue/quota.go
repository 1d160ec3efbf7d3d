package queue

import (
	"log/slog"
	"maps"
	"slices"
	"time"

	"drover/convoy/internal/ledger"
	"drover/convoy/task"
)

const (
	// leastWait comes before any turn that follows a usage limit unasked. It lets
	// a script have its verdict, and covers a provider's clock that differs from ours.
	leastWait = time.Minute
	// blindWait is the pause when the CLI names no reset. Both double with each strike.
	blindWait   = 30 * time.Minute
	longestWait = 8 * time.Hour
	// mostStrikes is how many limits in a row a task meets before it is left to the user.
	mostStrikes = 10
)

// pauseOver returns the pause that holds a turn with these options the longest. It may have ended.
func (l limits) pauseOver(o task.Options) (longest task.QuotaPause) {
	for _, pause := range l.Pauses {
		if pause.Covers(o) && pause.Until.After(longest.Until) {
			longest = pause
		}
	}
	return longest
}

// takePause removes and returns the pause for one limit of a login, or returns a new one.
func (l *limits) takePause(login task.Login, scope task.LimitScope) task.QuotaPause {
	at := slices.IndexFunc(l.Pauses, func(p task.QuotaPause) bool { return p.Login == login && p.Scope == scope })
	if at < 0 {
		return task.QuotaPause{Login: login, Scope: scope}
	}
	pause := l.Pauses[at]
	l.Pauses = slices.Delete(l.Pauses, at, at+1)
	return pause
}

// Fallback returns who can take over a turn with these options now.
func (q *Queue) Fallback(from task.Options) (to task.Login, can bool) {
	l := q.currentLimits()
	paused := func(o task.Options) bool { return l.pauseOver(o).Until.After(q.Now()) }
	to, chosen := l.settings().Fallbacks[from.Agent]
	next := task.Options{Agent: to.Agent, Account: to.Account}
	if to.Agent == from.Agent {
		next.Model = from.Model
	}
	return to, chosen && paused(from) && !paused(next) && l.unfit[from.Login()] == ""
}

// NoteUnfit keeps a login's fallback from being tried again during this pause.
func (q *Queue) NoteUnfit(from task.Login, why string) {
	_ = q.changeLimits(func(l *limits) bool { // After a failure, it is simply tried again.
		l.unfit[from] = why
		return true
	})
}

// Resumption returns when a parked task goes on, and with whom.
func (q *Queue) Resumption(t *task.Task) (time.Time, task.Login) {
	login := t.Last().Login()
	soonest := t.Parked.Add(leastWait)
	// A subtask keeps to the login that its parent could give it.
	if to, can := q.Fallback(t.Last().Options); can && t.Parent == "" {
		return soonest, to
	}
	if pause := q.currentLimits().pauseOver(t.Last().Options); pause.Until.After(soonest) {
		return pause.Until, login
	}
	return soonest, login
}

// NoteQuota pauses what the usage limit that a turn met names, and ends the
// pauses under which a turn has since gone well.
func (q *Queue) NoteQuota(a *task.Attempt, verdict task.Verdict) error {
	recovered := func(p task.QuotaPause) bool {
		return verdict.State == task.Ready && p.Covers(a.Options) && a.Started.After(p.Since)
	}
	if verdict.Reason != task.Quota && !slices.ContainsFunc(q.currentLimits().Pauses, recovered) {
		return nil
	}
	return q.changeLimits(func(l *limits) bool {
		if verdict.Reason == task.Quota {
			l.pause(a.Options, verdict, q.Now().UTC())
		}
		l.Pauses = slices.DeleteFunc(l.Pauses, recovered)
		return true
	})
}

// pause begins the pause for the limit that a turn met, or lengthens it.
func (l *limits) pause(o task.Options, verdict task.Verdict, now time.Time) {
	pause := l.takePause(o.Login(), verdict.LimitScope)
	// Turns that were under way together meet the same limit, which is one strike.
	if !pause.Until.After(now) {
		if now.Sub(pause.Until) > 24*time.Hour {
			pause.Strikes = 0
		}
		pause.Strikes++
		pause.Models = nil
		pause.Reported = false
		pause.Until = now.Add(backOff(blindWait, pause.Strikes))
		delete(l.unfit, o.Login())
	}
	if !pause.Covers(o) {
		pause.Models = append(slices.Clone(pause.Models), o.Model)
	}
	if verdict.ResetsAt.After(now) {
		pause.Reported = true
		pause.Until = verdict.ResetsAt.Add(leastWait)
		if least := now.Add(backOff(leastWait, pause.Strikes)); pause.Until.Before(least) {
			pause.Until = least
		}
	}
	// It is compared with the start of attempts, which is on the real clock.
	pause.Since = time.Now().UTC()
	slog.Info("paused for a usage limit", "what", pause.Subject(), "until", pause.Until)
	l.Pauses = append(l.Pauses, pause)
}

func backOff(first time.Duration, strikes int) time.Duration {
	return min(first<<min(strikes-1, mostStrikes), longestWait)
}

// MayPark reports whether a task that has just settled should go on by itself later.
func MayPark(t *task.Task) bool {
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

// Park notes a task that is stored as waiting for a usage limit to reset.
func (q *Queue) Park(id task.ID) {
	ledger.Log(id).Info("waits for a usage limit to reset")
	q.mu.Lock()
	q.parked[id] = true
	q.parkings++
	q.mu.Unlock()
	q.Ledger.Feed.TaskChanged(id)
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
	slices.SortFunc(tasks, func(a, b task.Task) int { return a.Created.Compare(b.Created) })
	return tasks
}

// HeldForQuota returns the queued tasks that only a usage limit holds, other than subtasks.
func (q *Queue) HeldForQuota() (tasks []task.Task) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, e := range q.waiting {
		if e.hold.Rule == task.HoldQuota && e.task.Parent == "" {
			tasks = append(tasks, e.task)
		}
	}
	return tasks
}
