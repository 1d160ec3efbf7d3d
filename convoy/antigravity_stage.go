package convoy

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"drover/agents"
	"drover/agents/agy"
	"drover/agents/agy/hook"
	"drover/agents/agy/runhome"
	"drover/agents/proc"
	"drover/convoy/api"
	"drover/convoy/task"
	"drover/worktree"
)

func hookLedger(home api.Home) hook.Ledger {
	return hook.Ledger(filepath.Join(home.Private(), "agy", "hooks"))
}

// stagesFolder has a folder for each run of Antigravity that needs files of its own.
func stagesFolder(home api.Home) string { return filepath.Join(home.Private(), "agy", "runs") }

// hookStandIn keeps the hook out of every diff, checkpoint and merge.
func (e *Engine) hookStandIn(folder string) (worktree.StandIn, bool) {
	original, mode, hooked := hookLedger(e.home).Original(folder)
	return worktree.StandIn{Path: hook.File, Staged: hook.Staged, Mark: hook.Name, Original: original, Mode: mode}, hooked
}

func needsHook(o task.Options) bool { return o.Agent == agy.ID && o.Mode.Restricted() }

// stage is what stands around a run of Antigravity, and is taken down after it.
type stage struct {
	folder string
	// hold is nil in a mode that needs no hook.
	hold *hook.Hold
	// env is the CLI's.
	env proc.Env
}

// runTurn supervises a job, within whatever its CLI needs around it.
func (e *Engine) runTurn(ctx context.Context, id task.ID, job agents.Job) (task.Verdict, error) {
	if job.Turn.Live {
		return e.runLiveTurn(ctx, id, job)
	}
	if err := e.endSession(ctx, id); err != nil {
		return stageFailed(ctx, err), nil
	}
	if !needsHook(job.Turn.Options) {
		return agents.Supervise(ctx, job)
	}
	var plan runhome.Plan
	if b := job.Turn.Bridge; b != nil {
		plan.Bridge = &runhome.Server{URL: b.MCP(), Headers: map[string]string{"Authorization": "Bearer " + b.Token}}
	}
	s := &stage{folder: filepath.Join(stagesFolder(e.home), string(id))}
	if err := e.raise(ctx, s, job, plan); err != nil {
		return stageFailed(ctx, errors.Join(err, s.strike())), nil
	}
	job.Turn.Env = s.env
	verdict, err := agents.Supervise(ctx, job)
	if failure := errors.Join(s.check(), s.strike()); failure != nil {
		verdict = verdict.Overruled(setupFailed(failure))
	}
	return verdict, err
}

func stageFailed(ctx context.Context, err error) task.Verdict {
	if ctx.Err() != nil {
		return agents.Halted(agents.HaltOf(ctx))
	}
	return needsAttention(task.SetupFailed, err, "Put that right, then continue.", task.ActionContinue)
}

// raise builds a stage. The caller strikes it, also after a failure.
func (e *Engine) raise(ctx context.Context, s *stage, job agents.Job, plan runhome.Plan) (err error) {
	turn := job.Turn
	if err := errors.Join(os.RemoveAll(s.folder), os.MkdirAll(s.folder, 0o700)); err != nil {
		return err
	}
	if s.env = turn.Env; turn.Account != "" {
		home := filepath.Join(s.folder, "home")
		if err := runhome.Make(home, turn.Env.Home(), plan); err != nil {
			return fmt.Errorf("The home for this run could not be made: %w", err)
		}
		s.env = s.env.With("HOME="+home, "USERPROFILE="+home)
	}
	if s.hold, err = holdHook(e.home, e.self, turn.Options, turn.Worktree, s.env); s.hold == nil {
		return err
	}
	secrets := job.Adapter.Info().Secrets(s.env, turn.Account != "")
	ask := agents.Asker(ctx, proc.Spec{Path: job.Executable, Dir: turn.Worktree, Env: s.env}, secrets)
	return agy.CheckHooks(agents.CLI{Version: e.checker.Status(agy.ID).Version, Ask: ask}, turn.Worktree)
}

// holdHook returns nil for options that need no hook.
func holdHook(home api.Home, self string, o task.Options, folder string, env proc.Env) (*hook.Hold, error) {
	if !needsHook(o) {
		return nil, nil
	}
	ours, err := hook.Content(self, o.Mode)
	if err == nil {
		err = hook.RefuseForeign(folder, env.Home(), ours)
	}
	if err != nil {
		return nil, err
	}
	return hookLedger(home).Install(folder, ours)
}

func (s *stage) check() error {
	if s.hold == nil {
		return nil
	}
	return s.hold.Check()
}

func (s *stage) strike() (err error) {
	if s.hold != nil {
		err = s.hold.Release()
	}
	return errors.Join(err, os.RemoveAll(s.folder))
}

// GuardTakeover holds a conversation that is open in the user's terminal to its
// task's mode. It runs in the terminal's own process, which calls release at the end.
func GuardTakeover(h api.Handoff, self string, env proc.Env) (release func() error, err error) {
	hold, err := holdHook(h.Home, self, h.Options, h.Worktree, env)
	if hold == nil {
		return func() error { return nil }, err
	}
	return hold.Release, nil
}
