package tasks

import (
	"cmp"
	"context"
	"time"

	"drover/convoy/api"
	"drover/convoy/task"
)

// Stop ends an active task's attempt, and returns once the task has settled.
// A task that has already settled only stops waiting for the pause of its login to end.
func (s *Service) Stop(ctx context.Context, ref task.Ref) (api.Task, error) {
	t, release, err := s.Ledger.Claim(ctx, ref)
	if err != nil {
		return api.Task{}, err
	}
	defer release()

	err = s.Queue.Stop(ctx, t.ID)
	if err == nil {
		t, err = s.Store.FindTask(t.ID)
	}
	if err == nil {
		err = s.cancelParking(t)
	}
	if err = cmp.Or(err, s.stopSubtasks(ctx, t)); err != nil {
		return api.Task{}, err
	}
	detail, err := s.Task(ctx, t.ID.Whole())
	return detail.Task, err
}

// Wait returns the task as soon as it is not active.
func (s *Service) Wait(ctx context.Context, ref task.Ref) (api.Task, error) {
	t, err := s.Store.FindRef(ref)
	if err != nil {
		return api.Task{}, err
	}
	if err := s.TaskEnv.RefuseEndlessWait(ctx, t); err != nil {
		return api.Task{}, err
	}
	err = s.Ledger.Feed.Follow(ctx, t.ID, func() (done bool, err error) {
		t, err = s.Store.FindTask(t.ID)
		return !t.State.Active(), err
	})
	if err != nil {
		return api.Task{}, err
	}
	return s.Ledger.Summarize(t), nil
}

// cancelParking leaves a task to the user.
func (s *Service) cancelParking(t task.Task) error {
	if t.Parked.IsZero() {
		return nil
	}
	_, err := s.Ledger.Update(t.ID, func(t *task.Task) error {
		t.Parked = time.Time{}
		return nil
	})
	return err
}
