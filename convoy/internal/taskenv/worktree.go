package taskenv

import (
	"context"
	"fmt"

	"drover/agents/proc"
	"drover/agents/sandbox"
	"drover/convoy/environ"
	"drover/convoy/environ/checkout"
	"drover/convoy/task"
	"drover/worktree"
)

// WorktreeEnv is a task's environment, for a program that runs in one of its worktrees.
type WorktreeEnv struct {
	checkout.Redirected
	Guard checkout.Guard
	Notes []string
}

// EnvIn returns a task's environment for the folder dir. places are the task's
// workspaces, with the worktrees that the code is to come from, and from those
// whose projects give their variables.
func (s *Service) EnvIn(ctx context.Context, t task.Task, dir string, places, from []task.Workspace) (w WorktreeEnv, err error) {
	found, err := s.Environs.Of(ctx, t, from)
	if err != nil {
		return w, err
	}
	w.Guard = checkout.Guard{Dir: dir, Home: s.Env.Home(), StandIns: s.Ledger.Work.StandIns()}
	for _, place := range places {
		repo, err := s.Git.Open(ctx, place.Repo)
		if err != nil {
			return w, err
		}
		w.Guard.Projects = append(w.Guard.Projects, guardedProject(ctx, repo, place))
	}
	if w.Redirected, err = w.Guard.Redirect(s.Checker.EnvFrom(found.Env, "")); err != nil {
		return w, err
	}
	w.Env = w.Env.With(TaskVariable + "=" + string(t.ID))
	if worktree.SystemSettings != nil {
		w.Env = w.Env.WithGitSettings(worktree.SystemSettings...)
	}
	w.Notes = found.Notes
	if t.Environment == "" {
		w.Notes = append(w.Notes, fmt.Sprintf("This task is from before Drover 0.3, so it ran in its project's environment. `drover env use %s` gives it your shell's.", t.ID))
	}
	return w, nil
}

func guardedProject(ctx context.Context, repo *worktree.Repo, w task.Workspace) checkout.Project {
	place, _ := repo.Place(w)
	return checkout.Project{
		Worktree: place.Dir(), Checkouts: repo.Checkouts(),
		Tracks: func(path string) bool { return repo.Tracks(ctx, w.BaseCommit, path) },
	}
}

// TurnEnv returns the environment of a task's agent.
func (s *Service) TurnEnv(ctx context.Context, t task.Task) (WorktreeEnv, error) {
	return s.EnvIn(ctx, t, t.Folder(), t.Workspaces, t.Workspaces)
}

// AllowIn lets a sandbox, if there is one, read the packages that the environment uses.
func (w WorktreeEnv) AllowIn(policy *sandbox.Policy) *sandbox.Policy {
	if policy == nil {
		return nil
	}
	return new(policy.With(sandbox.Policy{Read: w.Reads}))
}

// SecretsOf returns the values to keep out of an agent's journal.
func SecretsOf(env proc.Env) (secrets [][]byte) {
	for _, secret := range environ.Secrets(env) {
		secrets = append(secrets, []byte(secret))
	}
	return secrets
}

// KnownSecrets returns the secret variables of a task's environment that need no waiting.
func (s *Service) KnownSecrets(t task.Task) proc.Env {
	return s.Environs.SecretVariables(t, s.Environs.Known(t))
}
