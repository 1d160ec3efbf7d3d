package roster

import (
	"cmp"
	"context"
	"fmt"

	"drover/agents"
	"drover/agents/sandbox"
	"drover/convoy/task"
)

// DefaultMode returns the mode of work for which none was chosen. It takes the default that
// each of the work's projects has set, if any. That comes first, then the user's, then the agent's.
func (s *Service) DefaultMode(ctx context.Context, login task.Login, ofProjects ...task.Mode) (task.Mode, error) {
	adapter, err := s.Adapter(login.Agent)
	if err != nil {
		return "", err
	}
	settings, err := s.Store.Settings()
	if err != nil {
		return "", err
	}
	usual, _ := usualMode(adapter.Info(), settings.DefaultMode, s.whyNoSandbox(ctx, adapter, login.Account))
	mode := usual
	for i, own := range ofProjects {
		own = cmp.Or(own, usual)
		if i > 0 && own != mode {
			return "", task.Refuse(task.CodeInvalid, "The task's projects have different default modes, %s and %s; choose its mode.", mode, own)
		}
		mode = own
	}
	return mode, nil
}

// DefaultModeIn is DefaultMode for the projects of a task.
func (s *Service) DefaultModeIn(ctx context.Context, t task.Task, login task.Login) (task.Mode, error) {
	var ofProjects []task.Mode
	for _, w := range t.Workspaces {
		choices, err := s.Store.ProjectChoices(w.Project)
		if err != nil {
			return "", err
		}
		ofProjects = append(ofProjects, choices.Settings.Mode)
	}
	return s.DefaultMode(ctx, login, ofProjects...)
}

// whyNoSandbox returns a clause that says why the sandbox is no fit default for a login, or nil.
func (s *Service) whyNoSandbox(ctx context.Context, adapter agents.Adapter, account string) error {
	if err := sandbox.Complete(); err != nil || account != "" {
		return err
	}
	if why := agents.SignInOf(adapter, "", s.TaskEnv.KnownEnv(ctx)).OutOfReach; why != "" {
		return fmt.Errorf("the sign-in of %s %s", adapter.Info().Name, why)
	}
	return nil
}

// usualMode returns an agent's mode in a project that sets none. Unless that is full
// or the user's own choice, whyNotFull is a sentence that gives the reason.
func usualMode(info agents.Info, usersChoice task.Mode, noSandbox error) (_ task.Mode, whyNotFull string) {
	switch {
	case usersChoice != "":
		return usersChoice, ""
	case info.AnyProgram:
		return info.PreferredMode, fmt.Sprintf("%s is not sandboxed by default, because Drover does not know which folders and hosts it needs.", info.Name)
	case info.PreferredMode != task.ModeFull:
		return info.PreferredMode, fmt.Sprintf("%s is not sandboxed by default, because it has not been tested in the sandbox.", info.Name)
	case noSandbox != nil:
		return task.ModeEdit, fmt.Sprintf("Tasks are not sandboxed by default, because %v.", noSandbox)
	}
	return task.ModeFull, ""
}
