package tasks

import (
	"context"

	"drover/convoy/api"
	"drover/convoy/environ"
	"drover/convoy/task"
)

// UseEnvironment gives a task that is not at work another environment.
func (s *Service) UseEnvironment(ctx context.Context, ref task.Ref, choice api.EnvironmentChoice) (api.Task, error) {
	t, release, err := s.Ledger.Claim(ctx, ref)
	if err != nil {
		return api.Task{}, err
	}
	defer release()
	_, endEdit := s.Queue.BeginEdit(t.ID)
	defer endEdit()
	id := task.ProjectEnvironment
	switch shell := environ.Caller(ctx); {
	case t.State.Active() && t.State != task.Queued:
		err = task.Refuse(task.CodeWrongState, "Task %s is still %s; wait for it or stop it, then change its environment.", t.ID, t.State)
	case choice.Source == api.FromShell && shell != nil:
		id, err = s.Environs.Take(shell)
	case choice.Source == api.FromWhatIsLeft && t.Environment.FromShell():
		id, err = s.Environs.Take(s.Environs.Known(t))
	case choice.Source == api.FromWhatIsLeft:
		id = t.Environment
	case choice.Source != api.FromProject:
		err = task.Refuse(task.CodeInvalid, "The source must be %q, %q, or %q with the header %s.", api.FromProject, api.FromWhatIsLeft, api.FromShell, api.EnvironmentHeader)
	}
	if err != nil {
		return api.Task{}, err
	}
	// A live session would keep the old one.
	err = s.Agy.EndSessionOf(ctx, t.ID)
	if err != nil {
		return api.Task{}, err
	}
	t, err = s.TaskEnv.SetEnvironment(t, id)
	if err != nil {
		return api.Task{}, err
	}
	return s.Ledger.Summarize(t), nil
}
