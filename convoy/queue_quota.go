package convoy

import (
	"context"
	"log"
	"maps"
	"slices"
	"time"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/store"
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
	// fallbackPatience bounds the check of a fallback, which may ask the keychain.
	fallbackPatience = 30 * time.Second
)

const afterLimit = "A usage limit interrupted the request below. See what is already done, and finish it.\n\n"

// pauseOf returns a login's newest pause, which may have ended, and its index or -1.
func (k *keeper) pauseOf(login task.Login) (task.QuotaPause, int) {
	at := slices.IndexFunc(k.Pauses, func(p task.QuotaPause) bool { return p.Login == login })
	if at < 0 {
		return task.QuotaPause{Login: login}, at
	}
	return k.Pauses[at], at
}

func (k *keeper) paused(login task.Login) bool {
	pause, _ := k.pauseOf(login)
	return pause.Until.After(k.now())
}

// fallback returns who can take over from a login now.
func (k *keeper) fallback(from task.Login) (task.Login, bool) {
	to, chosen := k.settings().Fallbacks[from.Agent]
	return to, chosen && k.paused(from) && !k.paused(to) && k.unfit[from] == ""
}

// resumption returns when a parked task goes on, and with whom.
func (k *keeper) resumption(t *task.Task) (time.Time, task.Login) {
	login, soonest := t.Last().Login(), t.Parked.Add(leastWait)
	// A subtask keeps to the login that its parent could give it.
	if to, can := k.fallback(login); can && t.Parent == "" {
		return soonest, to
	}
	if pause, _ := k.pauseOf(login); pause.Until.After(soonest) {
		return pause.Until, login
	}
	return soonest, login
}

// noteQuota pauses the login of a turn that met a usage limit, and ends the
// pause of one that has since had a good turn.
func (e *Engine) noteQuota(a *task.Attempt, verdict task.Verdict) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	now := e.keeper.now().UTC()
	pause, at := e.keeper.pauseOf(a.Login())
	if verdict.State == task.Ready && at >= 0 && a.Started.After(pause.Since) {
		return e.changeQueue(func(q *store.Queue) { q.Pauses = slices.Delete(q.Pauses, at, at+1) })
	}
	if verdict.Reason != task.Quota {
		return nil
	}
	// Turns that were under way together meet the same limit.
	if !pause.Until.After(now) {
		if now.Sub(pause.Until) > 24*time.Hour {
			pause.Strikes = 0
		}
		pause.Strikes, pause.Reported = pause.Strikes+1, false
		pause.Until = now.Add(backOff(blindWait, pause.Strikes))
		delete(e.keeper.unfit, pause.Login)
	}
	if verdict.ResetsAt.After(now) {
		pause.Until, pause.Reported = verdict.ResetsAt.Add(leastWait), true
		if least := now.Add(backOff(leastWait, pause.Strikes)); pause.Until.Before(least) {
			pause.Until = least
		}
	}
	pause.Since = time.Now().UTC()
	return e.changeQueue(func(q *store.Queue) {
		q.Pauses = append(slices.DeleteFunc(q.Pauses, func(p task.QuotaPause) bool { return p.Login == pause.Login }), pause)
	})
}

func backOff(first time.Duration, strikes int) time.Duration {
	return min(first<<min(strikes-1, mostStrikes), longestWait)
}

// mayPark reports whether a task that has just settled should go on by itself later.
func mayPark(t *task.Task) bool {
	strikes := 0
	for _, a := range slices.Backward(t.Attempts) {
		if a.Verdict == nil || a.Verdict.Reason != task.Quota {
			break
		}
		if strikes++; a.Cause == "" {
			break
		}
	}
	return strikes > 0 && strikes < mostStrikes
}

// parkedTasks returns the parked tasks, oldest first, and forgets those that have moved on.
func (e *Engine) parkedTasks() (tasks []task.Task) {
	e.mu.Lock()
	defer e.mu.Unlock()
	maps.DeleteFunc(e.keeper.parked, func(id task.ID, _ bool) bool {
		t, err := e.store.FindTask(id)
		if err != nil || t.Parked.IsZero() {
			return true
		}
		tasks = append(tasks, t)
		return false
	})
	slices.SortFunc(tasks, func(a, b task.Task) int { return a.Created.Compare(b.Created) })
	return tasks
}

// tendQuotas continues the parked tasks that are due, and hands the queued turns
// of a paused login to its fallback.
func (e *Engine) tendQuotas(ctx context.Context) {
	for _, t := range e.parkedTasks() {
		e.mu.Lock()
		at, to := e.keeper.resumption(&t)
		e.mu.Unlock()
		if at.After(e.keeper.now()) {
			continue
		}
		options, cause, fit := t.Last().Options, task.CauseQuotaReset, true
		if to != options.Login() {
			cause = task.CauseFallback
			options, fit = e.fitFallback(ctx, options, to)
		}
		if !fit {
			continue
		}
		if err := e.unpark(ctx, t, options, cause); err != nil {
			log.Printf("task %s: %v", t.ID, err)
		}
	}
	e.mu.Lock()
	held := slices.DeleteFunc(slices.Clone(e.queue), func(t *turn) bool { return t.hold.rule != task.HoldQuota || t.task.Parent != "" })
	e.mu.Unlock()
	for _, t := range held {
		e.mu.Lock()
		to, can := e.keeper.fallback(t.attempt.Login())
		e.mu.Unlock()
		if !can {
			continue
		}
		if options, fit := e.fitFallback(ctx, t.attempt.Options, to); fit {
			// It is refused only if the task has left the queue meanwhile.
			_, _ = e.EditTask(ctx, t.key, api.TaskEdit{Options: &options})
		}
	}
}

// fitFallback returns options for a fallback or, if it cannot start, notes why.
func (e *Engine) fitFallback(ctx context.Context, from task.Options, to task.Login) (task.Options, bool) {
	ctx, cancel := context.WithTimeout(ctx, fallbackPatience)
	defer cancel()
	options, _, err := e.handedOver(from, api.Continuation{Agent: to.Agent, Account: to.Account, DefaultAccount: to.Account == ""})
	if err == nil {
		options, err = e.checkOptions(options)
	}
	if err == nil {
		err = e.preflight(ctx, options)
	}
	if err != nil {
		_ = e.changeQueueAndDispatch(func(*store.Queue) { e.keeper.unfit[from.Login()] = "Its fallback cannot take over: " + err.Error() })
	}
	return options, err == nil
}

// unpark queues the interrupted request again, unless the task has moved on since it was read.
func (e *Engine) unpark(ctx context.Context, seen task.Task, options task.Options, cause task.Cause) error {
	t, release, err := e.claim(ctx, seen.ID)
	if err != nil {
		return err
	}
	defer release()
	if !t.Parked.Equal(seen.Parked) || len(t.Attempts) != len(seen.Attempts) || e.lent(t.ID) {
		return nil
	}
	if e.withinBudget(&t) != nil {
		return e.cancelParking(t)
	}
	asked := t.Last()
	for asked.Repeats {
		asked = &t.Attempts[asked.Number-2]
	}
	prompt, err := e.store.Prompt(t.ID, asked.Number)
	if err != nil {
		return err
	}
	t, err = e.store.AddAttempt(t.ID, afterLimit+prompt, func(t *task.Task) error {
		err := t.Again(cause)
		t.Last().Attachments, t.Last().Repeats = asked.Attachments, true
		t.Reassign(options)
		return err
	})
	if err == nil {
		e.submit(t)
	}
	return err
}

// cancelParking leaves a task to the user.
func (e *Engine) cancelParking(t task.Task) error {
	if t.Parked.IsZero() {
		return nil
	}
	_, err := e.update(t.ID, func(t *task.Task) error {
		t.Parked = time.Time{}
		return nil
	})
	return err
}
