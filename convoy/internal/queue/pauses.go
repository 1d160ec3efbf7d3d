package queue

import (
	"log/slog"
	"slices"
	"time"

	"drover/convoy/autopilot"
	"drover/convoy/task"
)

// A login is paused when a turn meets its usage limit. A task on autopilot also pauses
// it for an outage or a failed sign-in, which then holds only such tasks.

const (
	// leastWait comes before any turn that follows a usage limit unasked. It lets
	// a script have its verdict, and covers a provider's clock that differs from ours.
	leastWait = time.Minute
	// blindWait is the pause when the CLI names no reset. Both double with each strike.
	blindWait   = 30 * time.Minute
	longestWait = 8 * time.Hour
	// mostStrikes is how many limits in a row a task meets before it is left to the user.
	mostStrikes = 10
	// outageBeforeFallback is the strike at which an outage has lasted a quarter of an hour.
	outageBeforeFallback = 5
)

// pauseOver returns the pause that holds a turn with these options the longest. It may have ended.
func (l limits) pauseOver(o task.Options, onAutopilot bool) (longest task.QuotaPause, found bool) {
	for _, pause := range l.Pauses {
		if !pause.Covers(o) || pause.Rule() != task.HoldQuota && !onAutopilot {
			continue
		}
		if pause.NeedsUser() {
			return pause, true
		}
		if pause.Until.After(longest.Until) {
			longest = pause
			found = true
		}
	}
	return longest, found
}

// pauseInForce is pauseOver for a pause that has not ended.
func (l limits) pauseInForce(o task.Options, onAutopilot bool, now time.Time) (task.QuotaPause, bool) {
	pause, found := l.pauseOver(o, onAutopilot)
	return pause, found && pause.InForce(now)
}

// loginPause lets through what the user asked of a task that exists: they may know better.
func (r *round) loginPause(e *entry) Hold {
	a := e.attempt()
	pause, found := r.pauseOver(a.Options, e.task.Autopilot.On())
	askedByUser := e.isOpinion() || a.Number > 1 && a.Cause == "" && a.CheckRetry == 0
	if !found || askedByUser {
		return Hold{}
	}
	// A user who has started a task since may have signed in, or exported another key.
	userMayHaveActed := pause.NeedsUser() && a.Number == 1 && a.Queued.After(pause.Since)
	if pause.InForce(r.now) && !userMayHaveActed {
		_, handedOver := r.fallback(&e.task, r.now)
		return Hold{Rule: pause.Rule(), Why: pause.Describe(r.now), Timed: !pause.NeedsUser() || handedOver}
	}
	// One turn finds out whether the login works again, so that the others need not fail.
	triesIt := func(other *entry) bool {
		return other.isTurn() && other.task.Autopilot.On() && pause.Covers(other.attempt().Options) && other.started.After(pause.Since)
	}
	if e.task.Autopilot.On() && r.count(triesIt) > 0 {
		return Hold{Rule: pause.Rule(), Why: "Waiting while another task tries " + pause.Subject() + " again", Timed: true}
	}
	return Hold{}
}

// Fallback returns who can take over a task's turn now.
func (q *Queue) Fallback(t *task.Task) (to task.Login, can bool) {
	return q.currentLimits().fallback(t, q.Now())
}

func (l limits) fallback(t *task.Task, now time.Time) (to task.Login, can bool) {
	from := t.Last().Options
	to, chosen := l.settings().Fallbacks[from.Agent]
	// A subtask keeps to the login that its parent could give it.
	if !chosen || t.Parent != "" || l.unfit[from.Login()] != "" {
		return to, false
	}
	pause, paused := l.pauseInForce(from, t.Autopilot.On(), now)
	if !paused || pause.Cause == task.HoldOutage && pause.Strikes < outageBeforeFallback {
		return to, false
	}
	next := task.Options{Agent: to.Agent, Account: to.Account}
	if to.Agent == from.Agent {
		next.Model = from.Model
	}
	_, nextPaused := l.pauseInForce(next, t.Autopilot.On(), now)
	return to, !nextPaused
}

// NoteUnfit keeps a login's fallback from being tried again during this pause.
func (q *Queue) NoteUnfit(from task.Login, why string) {
	_ = q.changeLimits(func(l *limits) bool { // After a failure, it is simply tried again.
		l.unfit[from] = why
		return true
	})
}

// NoteVerdict pauses the login that a task's last turn could not use, or ends the pauses under which it went well.
func (q *Queue) NoteVerdict(t *task.Task, verdict task.Verdict) error {
	if verdict.State == task.Ready {
		return q.NoteLoginWorks(t.Last())
	}
	rule := verdict.PauseRule()
	if rule == "" || rule != task.HoldQuota && !t.Autopilot.On() {
		return nil
	}
	return q.changeLimits(func(l *limits) bool {
		l.pause(t, verdict, q.Now().UTC())
		return true
	})
}

// NoteLoginWorks ends the pauses that began before a turn which has heard from its model.
func (q *Queue) NoteLoginWorks(a *task.Attempt) error {
	over := func(p task.QuotaPause) bool { return p.Covers(a.Options) && a.Started.After(p.Since) }
	if !slices.ContainsFunc(q.currentLimits().Pauses, over) {
		return nil
	}
	slog.Info("a paused login works again", "login", a.Login().String())
	return q.changeLimits(func(l *limits) bool {
		l.Pauses = slices.DeleteFunc(l.Pauses, over)
		return true
	})
}

// NoteSignIn ends a login's pauses for a failed sign-in.
func (q *Queue) NoteSignIn(login task.Login) error {
	slog.Info("the user has signed in again", "login", login.String())
	return q.changeLimits(func(l *limits) bool {
		for i, pause := range l.Pauses {
			if pause.Login == login && pause.Cause == task.HoldSignIn {
				l.Pauses[i].Until = q.Now()
			}
		}
		return true
	})
}

// takePause removes and returns the pause that a verdict on a login calls for, or returns a new one.
func (l *limits) takePause(login task.Login, verdict task.Verdict, now time.Time) task.QuotaPause {
	at := slices.IndexFunc(l.Pauses, func(p task.QuotaPause) bool {
		return p.Login == login && p.Scope == verdict.LimitScope && p.Rule() == verdict.PauseRule()
	})
	if at >= 0 {
		pause := l.Pauses[at]
		l.Pauses = slices.Delete(l.Pauses, at, at+1)
		return pause
	}
	pause := task.QuotaPause{Login: login, Scope: verdict.LimitScope, Until: now}
	if verdict.Reason != task.Quota {
		pause.Cause = verdict.PauseRule()
	}
	return pause
}

// pause begins the pause that a task's last turn calls for, or lengthens it.
func (l *limits) pause(t *task.Task, verdict task.Verdict, now time.Time) {
	o := t.Last().Options
	pause := l.takePause(o.Login(), verdict, now)
	// Turns that were under way together meet the same limit, which is one strike.
	if !pause.InForce(now) {
		if now.Sub(pause.Until) > 24*time.Hour {
			pause.Strikes = 0
		}
		pause.Strikes++
		pause.Models = nil
		pause.Reported = false
		pause.Until = blindEnd(pause, t.Autopilot.On(), now)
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
	slog.Info("paused a login", "what", pause.Subject(), "cause", pause.Rule(), "until", pause.Until)
	l.Pauses = append(l.Pauses, pause)
}

// blindEnd returns when a pause ends if the CLI names no time. It is zero for one that waits for the user.
func blindEnd(pause task.QuotaPause, onAutopilot bool, now time.Time) time.Time {
	switch {
	case !onAutopilot:
		return now.Add(backOff(blindWait, pause.Strikes))
	case pause.Cause == task.HoldSignIn, pause.Strikes > autopilot.MostWaits:
		return time.Time{}
	}
	// A rate limit or an outage is often over in a minute, and only one turn is spent on finding out.
	// All the waits together take eight hours.
	return now.Add(min(backOff(leastWait, pause.Strikes), blindWait))
}

func backOff(first time.Duration, strikes int) time.Duration {
	return min(first<<min(strikes-1, mostStrikes), longestWait)
}

// HeldByPause returns the queued tasks that only the pause of their login holds.
func (q *Queue) HeldByPause() (tasks []task.Task) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, e := range q.waiting {
		if e.hold.isPause() {
			tasks = append(tasks, e.task)
		}
	}
	return tasks
}

// WaitsForLogin reports whether a task is parked, or held by the pause of its login.
func (q *Queue) WaitsForLogin(t task.Task) bool {
	return !t.Parked.IsZero() || q.HoldOn(Key{Task: t.ID}).isPause()
}

func (h Hold) isPause() bool {
	return slices.Contains([]task.Hold{task.HoldQuota, task.HoldOutage, task.HoldSignIn}, h.Rule)
}
