package tasks

import (
	"context"

	"drover/convoy/api"
	"drover/convoy/task"
)

// LastTryLogin returns the fallback that the user has set for a task's agent, or the zero Login.
func (s *Service) LastTryLogin(t task.Task) task.Login {
	fallback := s.Queue.Settings().Fallbacks[t.Last().Agent]
	// A subtask keeps to the login that its parent could give it.
	if t.Parent != "" || fallback == t.Last().Login() {
		return task.Login{}
	}
	return fallback
}

// FallbackOptions returns the options with which another login would take a task over, or why it cannot.
func (s *Service) FallbackOptions(ctx context.Context, t task.Task, to task.Login) (task.Options, error) {
	from := t.Last().Options
	ctx, cancel := context.WithTimeout(ctx, fallbackPatience)
	defer cancel()
	options, _, err := s.Roster.HandedOver(from, api.Continuation{Agent: to.Agent, Account: to.Account, DefaultAccount: to.Account == ""})
	// Nobody is there to see a fallback, so it never takes a task out of the sandbox.
	if err == nil && t.ModeIsDefault && from.Mode != task.ModeFull {
		options.Mode, err = s.Roster.DefaultModeIn(ctx, t, to)
	}
	if err == nil {
		options, err = s.Roster.CheckOptions(options)
	}
	if err == nil {
		err = s.Roster.Preflight(ctx, options)
	}
	return options, err
}
