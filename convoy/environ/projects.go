package environ

import (
	"cmp"
	"context"
	"slices"
	"time"

	"drover/agents/proc"
	"drover/convoy/task"
)

// exportLife spares each check of a turn from running direnv again, which can take seconds.
const exportLife = 5 * time.Minute

// export is what direnv and mise have set for a project's checkout.
type export struct {
	changes changes
	notes   []string
	at      time.Time
}

// Shared returns the environment of work that belongs to no project: the
// session's, with the variables that all projects share.
func (s *Service) Shared(ctx context.Context) (Environment, error) {
	shared, err := s.readVariables(ctx, "")
	shared.Env = s.sessionNow().With(shared.Env...)
	return shared, err
}

// ofProjects layers the projects of a linked task so that the first one wins.
func (s *Service) ofProjects(ctx context.Context, workspaces []task.Workspace) (Environment, error) {
	all, failure := s.Shared(ctx)
	shared := s.WithFolders(all.Env)
	all.Env = shared
	for _, w := range slices.Backward(workspaces) {
		own, err := s.readVariables(ctx, w.Project)
		all.Missing = append(all.Missing, own.Missing...)
		failure = cmp.Or(failure, err)
		if failure == nil {
			var exported export
			exported, failure = s.exportOf(ctx, w, shared.With(own.Env...))
			all.Env = exported.changes.apply(all.Env)
			all.Notes = append(all.Notes, exported.notes...)
		}
		all.Env = all.Env.With(own.Env...)
	}
	return all, failure
}

func (s *Service) knownOfProjects(workspaces []task.Workspace) proc.Env {
	// A store that cannot be read is reported by whatever asks for the whole environment.
	shared, _, _ := s.knownVariables("")
	env := s.WithFolders(s.sessionNow().With(shared...))
	for _, w := range slices.Backward(workspaces) {
		own, _, _ := s.knownVariables(w.Project)
		s.mu.Lock()
		exported := s.exports[w.Project]
		s.mu.Unlock()
		env = exported.changes.apply(env).With(own...)
	}
	return env
}

func (s *Service) exportOf(ctx context.Context, w task.Workspace, env proc.Env) (export, error) {
	s.mu.Lock()
	last := s.exports[w.Project]
	s.mu.Unlock()
	// Without the monotonic clock, which stops while the computer sleeps.
	if time.Now().Round(0).Sub(last.at) < exportLife {
		return last, nil
	}
	fresh, err := runLoaders(ctx, w.Repo, env)
	if err != nil {
		return export{}, err
	}
	fresh.at = time.Now()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.exports[w.Project] = fresh
	return fresh, nil
}

// Refresh makes the next use of a task's environment ask direnv and mise again.
func (s *Service) Refresh(t task.Task) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, w := range t.Workspaces {
		stale := s.exports[w.Project]
		stale.at = time.Time{}
		s.exports[w.Project] = stale
	}
}
