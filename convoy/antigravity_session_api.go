package convoy

import (
	"context"
	"runtime"
	"slices"

	"drover/availability"
	"drover/convoy/api"
	"drover/convoy/task"
)

func (e *Engine) findTmux(ctx context.Context) (string, error) {
	path := availability.FindTool(e.programEnv(ctx), "tmux")
	if path == "" || runtime.GOOS == "windows" {
		return "", task.Refuse(task.CodeInvalid, "A live session needs tmux 3.2 or later, on Linux or macOS, and none was found; install it, or run headless.")
	}
	return path, nil
}

// Session returns what a task's live session shows now.
func (e *Engine) Session(ctx context.Context, prefix task.ID) (api.Session, error) {
	t, err := e.store.FindTask(prefix)
	s := e.sessions.of(t.ID)
	if err != nil || s == nil {
		return api.Session{}, err
	}
	screen, secrets := s.server.Look(ctx), slices.Clone(s.secrets)
	if _, token, err := s.pass().Read(); err == nil {
		secrets = append(secrets, []byte(token))
	}
	return api.Session{Running: screen.Alive, Screen: string(secrets.Mask([]byte(screen.Text))), Tmux: s.server.Tmux, Socket: s.server.Socket}, nil
}

// EndSession ends a settled task's live session. The next turn starts another.
func (e *Engine) EndSession(ctx context.Context, prefix task.ID) error {
	t, release, err := e.claimSettled(ctx, prefix, task.OpEndSession)
	if err != nil {
		return err
	}
	defer release()
	return e.endSession(ctx, t.ID)
}

// clearWorktree readies a settled task for a command that may change or remove
// its worktree, where no CLI and no hook may then be left.
func (e *Engine) clearWorktree(ctx context.Context, t task.Task, op task.Op) error {
	keepsSession := slices.Contains([]task.Op{task.OpContinue, task.OpTerminal, task.OpOpinion, task.OpCheck}, op)
	if t.State == task.Draft || keepsSession {
		return nil
	}
	if err := e.endSession(ctx, t.ID); err != nil {
		return err
	}
	// A hook that cannot be put back is still left out of the work, and must not keep the task from being discarded.
	logFailure(hookLedger(e.home).Recover(t.Folder()))
	return nil
}
