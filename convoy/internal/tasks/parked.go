package tasks

import (
	"cmp"
	"context"
	"time"

	"drover/convoy/api"
	"drover/convoy/autopilot"
	"drover/convoy/internal/ledger"
	"drover/convoy/task"
)

// fallbackPatience bounds the check of a fallback, which may ask the keychain.
const fallbackPatience = 30 * time.Second

// ResumeParked continues the parked tasks that are due, and hands the queued turns
// of a paused login to its fallback.
func (s *Service) ResumeParked(ctx context.Context) {
	s.noticeSignIns()
	for _, t := range s.Queue.ParkedTasks() {
		at, to := s.Queue.Resumption(&t)
		if at.IsZero() || at.After(s.Queue.Now()) {
			continue
		}
		options := t.Last().Options
		cause := causeOfResuming(t, task.CauseQuotaReset)
		fit := true
		if to != options.Login() {
			cause = task.CauseFallback
			options, fit = s.fitFallback(ctx, t, to)
		}
		if !fit {
			continue
		}
		if err := s.unpark(ctx, t, options, cause); err != nil {
			ledger.Log(t.ID).Error("could not go on after a pause", "error", err)
		}
	}
	for _, t := range s.Queue.HeldByPause() {
		to, can := s.Queue.Fallback(&t)
		if !can {
			continue
		}
		if options, fit := s.fitFallback(ctx, t, to); fit {
			// It is refused only if the task has left the queue meanwhile.
			if _, err := s.EditTask(ctx, t.ID.Whole(), api.TaskEdit{Options: &options}); err == nil {
				s.Ledger.NoteStep(t.ID, handedToFallback(t.Last().Login(), to))
			}
		}
	}
}

// handedToFallback is no [task.StepFallback], which is a last try and ends the repairs.
func handedToFallback(from, to task.Login) task.AutopilotStep {
	return task.AutopilotStep{Kind: task.StepWait, Why: "The fallback, " + to.String() + ", took over while " + from.String() + " was paused."}
}

// noticeSignIns ends the pauses of the logins that the user has signed in to again.
func (s *Service) noticeSignIns() {
	for _, pause := range s.Queue.Status().QuotaPauses {
		if pause.Cause == task.HoldSignIn && s.Roster.SignedInSince(pause.Login, pause.Since) {
			ledger.LogFailure(s.Queue.NoteSignIn(pause.Login))
		}
	}
}

// causeOfResuming keeps the turns after a failed sign-in under the queue's rule that one tries first.
func causeOfResuming(t task.Task, usual task.Cause) task.Cause {
	if t.Last().Verdict.Reason == task.Auth {
		return task.CauseAutopilot
	}
	return usual
}

// fitFallback returns options for a fallback or, if it cannot start, notes why.
func (s *Service) fitFallback(ctx context.Context, t task.Task, to task.Login) (task.Options, bool) {
	options, err := s.FallbackOptions(ctx, t, to)
	if err != nil {
		s.Queue.NoteUnfit(t.Last().Login(), "Its fallback cannot take over: "+err.Error())
	}
	return options, err == nil
}

// unpark queues the interrupted request again, unless the task has moved on since it was read.
func (s *Service) unpark(ctx context.Context, seen task.Task, options task.Options, cause task.Cause) error {
	t, release, err := s.Ledger.Claim(ctx, seen.ID.Whole())
	if err != nil {
		return err
	}
	defer release()
	if !t.Parked.Equal(seen.Parked) || len(t.Attempts) != len(seen.Attempts) || s.Ledger.Lent(t.ID) {
		return nil
	}
	if s.Queue.WithinBudget(&t) != nil {
		return s.cancelParking(t)
	}
	prompt, err := s.RepeatPrompt(&t, *t.Last().Verdict)
	if err != nil {
		return err
	}
	_, err = s.Ledger.NextTurn(t.ID, func(t *task.Task) (string, error) {
		if cause == task.CauseFallback {
			t.NoteStep(handedToFallback(t.Last().Login(), options.Login()))
		}
		err := autopilot.Repeat(t, cause)
		t.Reassign(options)
		return prompt, err
	})
	return err
}

// RepeatPrompt returns the prompt that takes up the request which a task's last turn was working on.
func (s *Service) RepeatPrompt(t *task.Task, verdict task.Verdict) (string, error) {
	request, err := s.Store.Prompt(t.ID, autopilot.Interrupted(t).Number)
	cause := "A usage limit"
	switch verdict.PauseRule() {
	case task.HoldOutage:
		cause = "An outage at the provider"
	case task.HoldSignIn:
		cause = "A failed sign-in"
	}
	return cause + " interrupted the request below. See what is already done, and finish it.\n\n" + request, err
}

// ResumeQueue ends the user's pause and every pause of a login.
func (s *Service) ResumeQueue(ctx context.Context) error {
	err := s.Queue.Resume()
	for _, t := range s.Queue.ParkedTasks() {
		err = cmp.Or(err, s.unpark(ctx, t, t.Last().Options, causeOfResuming(t, "")))
	}
	return err
}
