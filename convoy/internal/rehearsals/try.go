package rehearsals

import (
	"context"
	"slices"
	"time"

	"drover/convoy/autopilot"
	"drover/convoy/internal/ledger"
	"drover/convoy/rehearsal"
	"drover/convoy/task"
)

// do carries out a job, unless it was planned from facts that a job just before it has changed.
func (s *Service) do(ctx context.Context, job rehearsal.Job) error {
	now, err := s.Store.FindTask(job.Task.ID)
	if err != nil || !now.Updated.Equal(job.Task.Updated) {
		return err
	}
	if job.Step.Kind == "" {
		return s.try(ctx, job)
	}
	return s.takeStep(ctx, job)
}

// try lands a task on the private commits, looks into a failure, and stores the outcome.
func (s *Service) try(ctx context.Context, job rehearsal.Job) error {
	r := s.Land.Rehearse(ctx, job.Task, job.Onto, task.IDs(job.After))
	return s.store(ctx, job, s.lookIntoFailure(ctx, job, r))
}

// store keeps the outcome of a job, unless that was cut short.
func (s *Service) store(ctx context.Context, job rehearsal.Job, r task.Rehearsal) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	r.Premise = job.Premise
	r.At = time.Now().UTC()
	if r.Passed() {
		r.Placed = r.At
	}
	if r.Passed() && job.KeepsPlace {
		r.Placed = job.Task.Rehearsal.Placed
	}
	ledger.Log(job.Task.ID).Info("rehearsed", "outcome", r.Outcome, "after", len(job.After))
	_, err := s.Ledger.Update(job.Task.ID, func(t *task.Task) error {
		if t.State == task.Ready && len(t.Attempts) == len(job.Task.Attempts) {
			t.Rehearsal = &r
		}
		return nil
	})
	return err
}

// lookIntoFailure takes the autopilot's steps that need no turn.
func (s *Service) lookIntoFailure(ctx context.Context, job rehearsal.Job, r task.Rehearsal) task.Rehearsal {
	ranAgain := false
	baseChecked := false
	for r.Outcome == task.RehearsalFailed && ctx.Err() == nil {
		facts := job.Facts(&r)
		facts.Checks.RanAgain = ranAgain
		facts.Checks.BaseChecked = baseChecked || provenBefore(job, r)
		switch step := autopilot.Decide(facts); step.Kind {
		case task.StepRunAgain:
			s.Ledger.NoteStep(job.Task.ID, step)
			r = s.Land.Rehearse(ctx, job.Task, job.Onto, task.IDs(job.After))
			ranAgain = true
			if r.Passed() {
				s.Ledger.NoteStep(job.Task.ID, autopilot.Flaky(facts.Checks.Failed))
			}
		case task.StepCheckBase:
			s.Ledger.NoteStep(job.Task.ID, step)
			r.FailedOnBase = s.Land.FailuresOnBase(ctx, job.Task, job.Onto)
			baseChecked = true
		default:
			return r
		}
	}
	return r
}

// provenBefore reports whether the same checks have just passed on the commits that the task was put on.
func provenBefore(job rehearsal.Job, r task.Rehearsal) bool {
	if len(job.After) == 0 {
		return false
	}
	last := job.After[len(job.After)-1].Rehearsal
	return slices.Equal(last.Commits, job.Onto) && slices.Equal(last.Commands, r.Commands)
}
