package tasks

import (
	"cmp"
	"context"
	"time"

	"drover/convoy/api"
	"drover/convoy/internal/ledger"
	"drover/convoy/task"
)

// fallbackPatience bounds the check of a fallback, which may ask the keychain.
const fallbackPatience = 30 * time.Second

const afterLimit = "A usage limit interrupted the request below. See what is already done, and finish it.\n\n"

// ResumeParked continues the parked tasks that are due, and hands the queued turns
// of a paused login to its fallback.
func (s *Service) ResumeParked(ctx context.Context) {
	for _, t := range s.Queue.ParkedTasks() {
		at, to := s.Queue.Resumption(&t)
		if at.After(s.Queue.Now()) {
			continue
		}
		options := t.Last().Options
		cause := task.CauseQuotaReset
		fit := true
		if to != options.Login() {
			cause = task.CauseFallback
			options, fit = s.fitFallback(ctx, t, to)
		}
		if !fit {
			continue
		}
		if err := s.unpark(ctx, t, options, cause); err != nil {
			ledger.Log(t.ID).Error("could not go on after a usage limit", "error", err)
		}
	}
	for _, t := range s.Queue.HeldForQuota() {
		to, can := s.Queue.Fallback(t.Last().Options)
		if !can {
			continue
		}
		if options, fit := s.fitFallback(ctx, t, to); fit {
			// It is refused only if the task has left the queue meanwhile.
			_, _ = s.EditTask(ctx, t.ID.Whole(), api.TaskEdit{Options: &options})
		}
	}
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
	asked := t.Last()
	for asked.Repeats {
		asked = &t.Attempts[asked.Number-2]
	}
	prompt, err := s.Store.Prompt(t.ID, asked.Number)
	if err != nil {
		return err
	}
	_, err = s.Ledger.NextTurn(t.ID, func(t *task.Task) (string, error) {
		err := t.Again(cause)
		t.Last().Attachments = asked.Attachments
		t.Last().Repeats = true
		t.Reassign(options)
		return afterLimit + prompt, err
	})
	return err
}

// ResumeQueue ends the user's pause and every pause for a usage limit.
func (s *Service) ResumeQueue(ctx context.Context) error {
	err := s.Queue.Resume()
	for _, t := range s.Queue.ParkedTasks() {
		err = cmp.Or(err, s.unpark(ctx, t, t.Last().Options, ""))
	}
	return err
}
