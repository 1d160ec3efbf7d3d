package workspace

import (
	"context"
	"fmt"
	"slices"

	"drover/agents/sandbox"
	"drover/convoy/internal/ledger"
	"drover/convoy/task"
	"drover/worktree"
)

// SetConfinement marks a task's worktrees before they are prepared for an attempt. Outside
// the mode full, worktrees that hold no confined work yet wait for [Service.ConfineForAgent],
// so that their set-up fills the caches that the agent's own commands will use.
func (s *Service) SetConfinement(t task.Task) (task.Task, error) {
	if t.Last().Mode != task.ModeFull && !t.Confined() {
		return t, nil
	}
	return s.markConfined(t, s.wantsConfinement(t))
}

// ConfineForAgent confines prepared worktrees that an agent is about to write.
// It warns, once a task, if this system cannot.
func (s *Service) ConfineForAgent(ctx context.Context, t task.Task) (_ task.Task, warnings []string, err error) {
	if t.Confined() || !s.wantsConfinement(t) {
		return t, nil, nil
	}
	if cause := sandbox.Dependable(); cause != nil {
		ledger.Log(t.ID).Info("its commands cannot be confined", "cause", cause)
		return t, s.unconfinedWarning(ctx, t, cause), nil
	}
	t, err = s.markConfined(t, true)
	if err != nil {
		return t, nil, err
	}
	err = s.Ledger.EachRepo(ctx, t.Parts(), func(part task.Task, repo *worktree.Repo) error {
		return repo.Confine(*part.Workspace())
	})
	return t, nil, err
}

// wantsConfinement applies [task.Mode.Confines], and the user's choices against it.
func (s *Service) wantsConfinement(t task.Task) bool {
	mode := t.Last().Mode
	if mode == task.ModeFull {
		return true
	}
	if s.Env.Get(task.SandboxVariable) == task.SandboxFullOnly && !mode.Restricted() {
		return false
	}
	keepsSandbox := func(w task.Workspace) bool { return !s.RunsUnconfined(w.Project) }
	return mode.Confines(t.Confined()) && slices.ContainsFunc(t.Workspaces, keepsSandbox)
}

// RunsUnconfined reports whether the user lets a project's commands and commit hooks run outside the sandbox.
func (s *Service) RunsUnconfined(project task.ProjectID) bool {
	choices, err := s.Store.ProjectChoices(project)
	return err == nil && choices.Settings.Unconfined
}

func (s *Service) markConfined(t task.Task, confined bool) (task.Task, error) {
	if !slices.ContainsFunc(t.Workspaces, func(w task.Workspace) bool { return w.Confined != confined }) {
		return t, nil
	}
	ledger.Log(t.ID).Info("its confinement changes", "confined", confined, "mode", t.Last().Mode)
	if confined {
		// A server that reloads its files would run the agent's code outside the sandbox.
		s.Commands.Stop(t.ID)
	}
	return s.Ledger.Update(t.ID, func(t *task.Task) error {
		for i := range t.Workspaces {
			t.Workspaces[i].Confined = confined
		}
		return nil
	})
}

// unconfinedWarning is for the first turn that may write, of a task that has commands to run.
func (s *Service) unconfinedWarning(ctx context.Context, t task.Task, cause error) []string {
	wrote := func(a task.Attempt) bool { return a.Executable != "" && a.Mode.Confines(false) }
	if slices.ContainsFunc(t.Attempts, wrote) {
		return nil
	}
	hasCommands := false
	// Settings that cannot be read have stopped the attempt already.
	_ = s.Ledger.EachRepo(ctx, t.Parts(), func(part task.Task, repo *worktree.Repo) error {
		settings, err := s.Projects.SettingsOf(ctx, repo, t, *part.Workspace())
		hasCommands = hasCommands || len(settings.Commands()) > 0
		return err
	})
	if !hasCommands {
		return nil
	}
	return []string{fmt.Sprintf("The project's checks and other commands run this agent's code with your own rights, because %v.", cause)}
}
