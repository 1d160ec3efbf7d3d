package agy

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
	"drover/convoy/internal/ledger"
	"drover/convoy/task"
	"drover/worktree"
)

func hookLedger(home api.Home) hook.Ledger {
	return hook.Ledger(filepath.Join(home.Private(), "agy", "hooks"))
}

// runHomesFolder has a folder for each run of Antigravity that needs files of its own.
func runHomesFolder(home api.Home) string { return filepath.Join(home.Private(), "agy", "runs") }

// HookStandIn keeps the hook out of every diff, checkpoint and merge.
func (s *Service) HookStandIn(folder string) (worktree.StandIn, bool) {
	original, mode, hooked := hookLedger(s.Home).Original(folder)
	return worktree.StandIn{Path: hook.File, Staged: hook.Staged, Mark: hook.Name, Original: original, Mode: mode}, hooked
}

func needsHook(o task.Options) bool { return o.Agent == agy.ID && o.Mode.Restricted() }

// StartOf returns where a task's agent starts, and the worktree's top if that is another folder.
// Antigravity's hook belongs at the top, so a turn that needs the hook starts there.
func StartOf(t task.Task) (folder, top string) {
	if t.StartFolder() == t.Folder() || needsHook(t.Last().Options) {
		return t.Folder(), ""
	}
	return t.StartFolder(), t.Folder()
}

// runHome is what stands around a run of Antigravity, and is taken down after it.
type runHome struct {
	folder string
	// hold is nil in a mode that needs no hook.
	hold *hook.Hold
	// env is the CLI's.
	env proc.Env
}

// RunTurn has a job supervised, within whatever its CLI needs around it.
func (s *Service) RunTurn(ctx context.Context, turn Turn, job agents.Job, supervise func(agents.Job) task.Verdict) task.Verdict {
	if job.Turn.Live {
		return s.runLiveTurn(ctx, turn, job, supervise)
	}
	if !turn.IsOpinion() {
		if err := s.EndSessionOf(ctx, turn.Task); err != nil {
			return runHomeFailed(ctx, err)
		}
	}
	if !needsHook(job.Turn.Options) {
		return supervise(job)
	}
	var plan runhome.Plan
	if b := job.Turn.Bridge; b != nil {
		plan.Bridge = &runhome.Server{URL: b.MCP(), Headers: map[string]string{"Authorization": "Bearer " + b.Token}}
	}
	home := &runHome{folder: filepath.Join(runHomesFolder(s.Home), turn.FolderName())}
	if err := s.setUpRunHome(ctx, home, job, plan); err != nil {
		return runHomeFailed(ctx, errors.Join(err, home.tearDown()))
	}
	job.Turn.Env = home.env
	verdict := supervise(job)
	if failure := errors.Join(turn.checkHook(home), home.tearDown()); failure != nil {
		verdict = verdict.Overruled(ledger.SetupFailed(failure))
	}
	return verdict
}

func runHomeFailed(ctx context.Context, err error) task.Verdict {
	if ctx.Err() != nil {
		return agents.Halted(agents.HaltOf(ctx))
	}
	return ledger.NeedsAttention(task.SetupFailed, err, "Put that right, then continue.", task.ActionContinue)
}

// setUpRunHome makes the home and installs the hook. The caller tears it down, also after a failure.
func (s *Service) setUpRunHome(ctx context.Context, stored *runHome, job agents.Job, plan runhome.Plan) (err error) {
	turn := job.Turn
	if err := errors.Join(os.RemoveAll(stored.folder), os.MkdirAll(stored.folder, 0o700)); err != nil {
		return err
	}
	stored.env = turn.Env
	if turn.Account != "" {
		home := filepath.Join(stored.folder, "home")
		if err := runhome.Make(home, turn.Env.Home(), plan); err != nil {
			return fmt.Errorf("The home for this run could not be made: %w", err)
		}
		stored.env = stored.env.With("HOME="+home, "USERPROFILE="+home)
	}
	stored.hold, err = holdHook(s.Home, s.Self, turn.Options, turn.Worktree, stored.env)
	if stored.hold == nil {
		return err
	}
	secrets := job.Adapter.Info().Secrets(stored.env, turn.Account != "")
	ask := agents.Asker(ctx, job.Adapter, proc.Spec{Path: job.Executable, Dir: turn.Worktree, Env: stored.env}, secrets)
	return agy.CheckHooks(agents.CLI{Version: s.Checker.Status(agy.ID).Version, Ask: ask}, turn.Worktree)
}

// holdHook returns nil for options that need no hook.
func holdHook(home api.Home, self string, o task.Options, folder string, env proc.Env) (*hook.Hold, error) {
	if !needsHook(o) {
		return nil, nil
	}
	ours, err := hook.Content(self, o.Mode)
	if err != nil {
		return nil, err
	}
	err = hook.RefuseForeign(folder, env.Home(), ours)
	if err != nil {
		return nil, err
	}
	return hookLedger(home).Install(folder, ours)
}

func (s *runHome) check() error {
	if s.hold == nil {
		return nil
	}
	return s.hold.Check()
}

func (s *runHome) tearDown() (err error) {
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
