package terminals

import (
	"context"
	"log/slog"
	"path/filepath"
	"slices"

	"drover/agents"
	"drover/agents/proc"
	"drover/agents/registry"
	"drover/convoy/account"
	"drover/convoy/api"
	"drover/convoy/environ"
	"drover/convoy/internal/agy"
	"drover/convoy/internal/taskenv"
	"drover/convoy/task"
	"drover/convoy/terminal"
	"drover/worktree"
)

func interactive(adapter agents.Adapter) (agents.Interactive, error) {
	cli, ok := adapter.(agents.Interactive)
	if !ok {
		return nil, task.Refuse(task.CodeInvalid, "%s cannot open a conversation in a terminal; continue the task in Drover.", adapter.Info().Name)
	}
	return cli, nil
}

// claimForTerminal is Ledger.ClaimSettled for a task whose conversation a terminal can open.
func (s *Service) claimForTerminal(ctx context.Context, ref task.Ref) (api.Handoff, func(), error) {
	t, release, err := s.Ledger.ClaimSettled(ctx, ref, task.OpTerminal)
	if err != nil {
		return api.Handoff{}, nil, err
	}
	handoff, err := s.prepareHandoff(ctx, t)
	if err != nil {
		release()
	}
	return handoff, release, err
}

func (s *Service) prepareHandoff(ctx context.Context, t task.Task) (api.Handoff, error) {
	h := api.Handoff{Task: t.ID, Home: s.Home, Options: t.Last().Options, Earlier: t.EarlierModes(), Conversation: t.Conversation()}
	h.Worktree, h.Top = agy.StartOf(t)
	subject, err := s.Roster.Subject(h.Options.Agent, h.Options.Account)
	if err != nil {
		return h, err
	}
	if _, err := interactive(subject.Adapter); err != nil {
		return h, err
	}
	if info := subject.Adapter.Info(); info.LooseTerminal && h.Options.Mode.Restricted() {
		return h, task.Refuse(task.CodeInvalid, "Drover cannot enforce the mode %s for %s in a terminal; continue the task in another mode first.", h.Options.Mode, info.Name)
	}
	if h.Conversation == "" {
		return h, task.Refuse(task.CodeWrongState, "Task %s never began a conversation, so there is none to open; continue it in Drover.", t.ID)
	}
	agent, err := s.Roster.ResolveAgent(s.TaskEnv.AsTask(ctx, t.ID), h.Options.Agent)
	if err != nil {
		return h, err
	}
	err = s.Roster.AllowMode(agent.Adapter, h.Options)
	if err != nil {
		return h, err
	}
	h.Executable = agent.Path
	if subject.Account.Name != "" {
		h.Account = &subject.Account
	}
	if t, err = s.Workspace.SetConfinement(t); err != nil {
		return h, err
	}
	err = s.Ledger.EachRepo(ctx, t.Parts(), func(part task.Task, repo *worktree.Repo) error {
		_, err := repo.Ensure(ctx, t.ID, *part.Workspace())
		return err
	})
	if err != nil {
		return h, err
	}
	t, _, err = s.Workspace.ConfineForAgent(ctx, t)
	if err != nil {
		return h, err
	}
	own, err := s.TaskEnv.TurnEnv(ctx, t)
	if err != nil {
		return h, err
	}
	// The user is at this terminal, and may run any drover command there.
	env := s.Checker.EnvFrom(own.Env.Without(taskenv.TaskVariable), agent.Path)
	h.Env = env
	h.Path = env.Get("PATH")
	h.Version = agent.Version
	h.WithoutProjectConfig, err = s.leavesOutProjectConfig(ctx, t, agent.Adapter, h)
	if err != nil {
		return h, err
	}
	policy, err := s.Workspace.SandboxOf(ctx, t)
	h.Sandbox = describeSandbox(own.AllowIn(policy))
	return h, err
}

// leavesOutProjectConfig holds a terminal to the approvals that a turn is held to.
func (s *Service) leavesOutProjectConfig(ctx context.Context, t task.Task, adapter agents.Adapter, h api.Handoff) (bool, error) {
	env := proc.Env(h.Env)
	if h.Account != nil {
		named, err := account.Open(h.Home, adapter, *h.Account)
		if err != nil {
			return false, err
		}
		env = named.EnvWithoutKey(env)
	}
	job := agents.Job{Adapter: adapter, Turn: turnOf(h, env)}
	if h.Options.Mode.Restricted() {
		// What would stop a turn in this mode would run in the terminal too.
		_, err := job.FinishLaunch(adapter.Launch(job.Turn))
		if err != nil {
			return false, task.Refuse(task.CodeInvalid, "%s cannot be opened in a terminal: %v.", adapter.Info().Name, err)
		}
		return true, nil
	}
	warnings, err := s.Workspace.Projects.VetAgentConfig(ctx, t, &job)
	s.Ledger.Warn(t.ID, slices.DeleteFunc(warnings, func(warning string) bool { return slices.Contains(t.Last().Warnings, warning) }))
	return job.Turn.WithoutProjectConfig, err
}

func turnOf(h api.Handoff, env proc.Env) agents.Turn {
	return agents.Turn{
		Options: h.Options, Worktree: h.Worktree, Top: h.Top, Resume: h.Conversation, Earlier: h.Earlier, Env: env,
		Version: h.Version, WithoutProjectConfig: h.WithoutProjectConfig,
	}
}

// Lend sends what a terminal needs to open a settled task's conversation, and
// keeps other commands off the task until ctx ends or [Service.EndLoan] is called.
func (s *Service) Lend(ctx context.Context, ref task.Ref, send func(api.Handoff) error) error {
	handoff, release, err := s.claimForTerminal(ctx, ref)
	if err != nil {
		return err
	}
	if err := s.Agy.EndSessionOf(ctx, handoff.Task); err != nil {
		release()
		return err
	}
	ctx, end := s.Ledger.Lend(ctx, handoff.Task)
	defer end()

	_, err = s.Ledger.Update(handoff.Task, func(t *task.Task) error {
		t.Last().HandedOff = true
		return nil
	})
	release()
	if err == nil {
		err = send(handoff)
	}
	if err == nil {
		<-ctx.Done()
	}
	return err
}

// OpenTerminal opens the user's terminal on `drover terminal`.
func (s *Service) OpenTerminal(ctx context.Context, ref task.Ref) (api.Terminal, error) {
	t, err := s.Store.FindRef(ref)
	if err != nil {
		return api.Terminal{}, err
	}
	// A live session is attached to, even during a turn.
	if s.Agy.Sessions.Of(t.ID) == nil {
		_, release, err := s.claimForTerminal(ctx, t.ID.Whole())
		if err != nil {
			return api.Terminal{}, err
		}
		release()
	}
	// Many terminals start their windows from a server, with an environment of its own.
	command := []string{s.Self, "terminal", string(t.ID), "--home", string(s.Home)}
	opened := api.Terminal{Opened: true, Command: terminal.Quote(command)}
	err = terminal.Open(terminal.Window{
		Command: append(command, "--hold"), Env: s.TaskEnv.DesktopEnv(ctx), Dir: string(s.Home), Script: filepath.Join(s.Home.Private(), "terminal", string(t.ID)),
	})
	if err != nil {
		opened.Opened = false
		opened.Detail = err.Error()
	}
	return opened, nil
}

// Takeover returns how to start the CLI of a handoff, given the terminal's environment.
// It runs in the terminal's own process, and reads any key from the keychain.
// Call leave when the CLI has exited.
func Takeover(ctx context.Context, h api.Handoff, user proc.Env) (spec proc.Spec, leave func(), err error) {
	adapter, err := registry.All().Find(h.Options.Agent)
	if err != nil {
		return spec, nil, err
	}
	cli, err := interactive(adapter)
	if err != nil {
		return spec, nil, err
	}
	env := environ.InTerminal(h.Env, user)
	var visit *account.Visit
	if h.Account != nil {
		named, err := account.Open(h.Home, adapter, *h.Account)
		if err != nil {
			return spec, nil, err
		}
		env, visit, err = named.Enter(ctx, env, h.Worktree)
		if err != nil {
			return spec, nil, err
		}
	}
	job := agents.Job{Adapter: adapter, Sandbox: sandboxFrom(h.Sandbox), Turn: turnOf(h, env)}
	launch, err := job.FinishLaunch(cli.Interactive(job.Turn))
	if err != nil {
		visit.Leave()
		return spec, nil, err
	}
	finishWatch := job.WatchSettings()
	spec, release, err := job.Confine(proc.Spec{Path: h.Executable, Args: launch.Args, Dir: h.Worktree, Env: env.Without(launch.Unset...).With(launch.Env...).With("PWD=" + h.Worktree)})
	if err != nil {
		visit.Leave()
		return spec, nil, err
	}
	return spec, func() {
		release()
		if report := finishWatch(); report.ChangedSettings != nil || report.UndoneSettings != nil {
			slog.Warn("the CLI changed settings that can start programs", "task", h.Task, "to read", report.ChangedSettings, "undone", report.UndoneSettings)
		}
		visit.Leave()
	}, nil
}
