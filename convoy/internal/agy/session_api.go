package agy

import (
	"context"
	"slices"

	"drover/convoy/api"
	"drover/convoy/internal/ledger"
	"drover/convoy/task"
)

// Session returns what a task's live session shows now.
func (s *Service) Session(ctx context.Context, ref task.Ref) (api.Session, error) {
	t, err := s.Store.FindRef(ref)
	live := s.Sessions.Of(t.ID)
	if err != nil || live == nil {
		return api.Session{}, err
	}
	screen := live.Server.Look(ctx)
	secrets := slices.Clone(live.secrets)
	if _, token, err := live.pass().Read(); err == nil {
		secrets = append(secrets, []byte(token))
	}
	return api.Session{Running: screen.Alive, Screen: string(secrets.Mask([]byte(screen.Text))), Tmux: live.Server.Tmux, Socket: live.Server.Socket}, nil
}

// EndSession ends a settled task's live session. The next turn starts another.
func (s *Service) EndSession(ctx context.Context, ref task.Ref) error {
	t, release, err := s.Ledger.ClaimSettled(ctx, ref, task.OpEndSession)
	if err != nil {
		return err
	}
	defer release()
	return s.EndSessionOf(ctx, t.ID)
}

// ClearWorktree readies a settled task for a command that may change or remove
// its worktree, where no CLI and no hook may then be left.
func (s *Service) ClearWorktree(ctx context.Context, t task.Task, op task.Op) error {
	keepsSession := slices.Contains([]task.Op{task.OpContinue, task.OpTerminal, task.OpOpinion, task.OpCheck}, op)
	if t.State == task.Draft || keepsSession {
		return nil
	}
	if err := s.EndSessionOf(ctx, t.ID); err != nil {
		return err
	}
	// A hook that cannot be put back is still left out of the work, and must not keep the task from being discarded.
	ledger.LogFailure(hookLedger(s.Home).Recover(t.Folder()))
	return nil
}
