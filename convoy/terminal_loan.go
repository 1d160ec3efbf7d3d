package convoy

import (
	"context"
	"path/filepath"

	"drover/agents"
	"drover/agents/proc"
	"drover/agents/registry"
	"drover/agents/sandbox"
	"drover/convoy/account"
	"drover/convoy/api"
	"drover/convoy/environ"
	"drover/convoy/task"
	"drover/convoy/terminal"
	"drover/worktree"
)

// loan is a conversation that is open in the user's terminal.
type loan struct{ end context.CancelFunc }

func (e *Engine) lent(id task.ID) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.loans[id] != nil
}

func interactive(adapter agents.Adapter) (agents.Interactive, error) {
	cli, ok := adapter.(agents.Interactive)
	if !ok {
		return nil, task.Refuse(task.CodeInvalid, "%s cannot open a conversation in a terminal; continue the task in Drover.", adapter.Info().Name)
	}
	return cli, nil
}

// claimForTerminal is claimSettled for a task whose conversation a terminal can open.
func (e *Engine) claimForTerminal(ctx context.Context, prefix task.ID) (api.Handoff, func(), error) {
	t, release, err := e.claimSettled(ctx, prefix, task.OpTerminal)
	if err != nil {
		return api.Handoff{}, nil, err
	}
	handoff, err := e.prepareHandoff(ctx, t)
	if err != nil {
		release()
	}
	return handoff, release, err
}

func (e *Engine) prepareHandoff(ctx context.Context, t task.Task) (api.Handoff, error) {
	h := api.Handoff{Task: t.ID, Home: e.home, Options: t.Last().Options, Earlier: t.EarlierModes(), Conversation: t.Conversation(), Worktree: t.Folder()}
	s, err := e.subject(h.Options.Agent, h.Options.Account)
	if err != nil {
		return h, err
	}
	if _, err := interactive(s.adapter); err != nil {
		return h, err
	}
	if info := s.adapter.Info(); info.LooseTerminal && h.Options.Mode.Restricted() {
		return h, task.Refuse(task.CodeInvalid, "Drover cannot enforce the mode %s for %s in a terminal; continue the task in another mode first.", h.Options.Mode, info.Name)
	}
	if h.Conversation == "" {
		return h, task.Refuse(task.CodeWrongState, "Task %s never began a conversation, so there is none to open; continue it in Drover.", t.ID)
	}
	agent, err := e.resolveAgent(e.asTask(ctx, t.ID), h.Options.Agent)
	if err == nil {
		err = e.allowMode(agent.adapter, h.Options)
	}
	if err != nil {
		return h, err
	}
	h.Executable = agent.Path
	if s.account.Name != "" {
		h.Account = &s.account
	}
	if t, err = e.setConfinement(t); err != nil {
		return h, err
	}
	err = e.eachRepo(ctx, t.Parts(), func(part task.Task, repo *worktree.Repo) error {
		_, err := repo.Ensure(ctx, t.ID, *part.Workspace())
		return err
	})
	if err != nil {
		return h, err
	}
	own, err := e.turnEnv(ctx, t)
	if err != nil {
		return h, err
	}
	// The user is at this terminal, and may run any drover command there.
	env := e.checker.EnvFrom(own.Env.Without(TaskVariable), agent.Path)
	h.Env = env
	h.Path = env.Get("PATH")
	policy, err := e.sandboxOf(ctx, t)
	h.Sandbox = (*api.Sandbox)(own.allowIn(policy))
	return h, err
}

// Lend sends what a terminal needs to open a settled task's conversation, and
// keeps other commands off the task until ctx ends or [Engine.EndLoan] is called.
func (e *Engine) Lend(ctx context.Context, prefix task.ID, send func(api.Handoff) error) error {
	handoff, release, err := e.claimForTerminal(ctx, prefix)
	if err != nil {
		return err
	}
	if err := e.endSession(ctx, handoff.Task); err != nil {
		release()
		return err
	}
	ctx, end := context.WithCancel(ctx)
	l := &loan{end}
	e.mu.Lock()
	e.loans[handoff.Task] = l
	e.mu.Unlock()
	defer e.endLoan(handoff.Task, l)

	_, err = e.update(handoff.Task, func(t *task.Task) error {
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

// EndLoan takes a task back from the terminal.
func (e *Engine) EndLoan(_ context.Context, id task.ID) error {
	e.mu.Lock()
	l := e.loans[id]
	e.mu.Unlock()
	if l != nil {
		e.endLoan(id, l)
	}
	return nil
}

func (e *Engine) endLoan(id task.ID, l *loan) {
	l.end()
	e.mu.Lock()
	current := e.loans[id] == l
	if current {
		delete(e.loans, id)
	}
	e.mu.Unlock()
	if current {
		e.touch(id)
	}
}

// OpenTerminal opens the user's terminal on `drover terminal`.
func (e *Engine) OpenTerminal(ctx context.Context, prefix task.ID) (api.Terminal, error) {
	t, err := e.store.FindTask(prefix)
	if err != nil {
		return api.Terminal{}, err
	}
	// A live session is attached to, even during a turn.
	if e.sessions.of(t.ID) == nil {
		_, release, err := e.claimForTerminal(ctx, t.ID)
		if err != nil {
			return api.Terminal{}, err
		}
		release()
	}
	// Many terminals start their windows from a server, with an environment of its own.
	command := []string{e.self, "terminal", string(t.ID), "--home", string(e.home)}
	opened := api.Terminal{Opened: true, Command: terminal.Quote(command)}
	err = terminal.Open(terminal.Window{
		Command: append(command, "--hold"), Env: e.desktopEnv(ctx), Dir: string(e.home), Script: filepath.Join(e.home.Private(), "terminal", string(t.ID)),
	})
	if err != nil {
		opened.Opened, opened.Detail = false, err.Error()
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
		if err == nil {
			env, visit, err = named.Enter(ctx, env, h.Worktree)
		}
		if err != nil {
			return spec, nil, err
		}
	}
	job := agents.Job{Adapter: adapter, Sandbox: (*sandbox.Policy)(h.Sandbox), Turn: agents.Turn{Options: h.Options, Worktree: h.Worktree, Resume: h.Conversation, Earlier: h.Earlier, Env: env}}
	launch := cli.Interactive(job.Turn)
	spec, release, err := job.Confine(proc.Spec{Path: h.Executable, Args: launch.Args, Dir: h.Worktree, Env: env.Without(launch.Unset...).With(launch.Env...)})
	if err != nil {
		visit.Leave()
		return spec, nil, err
	}
	return spec, func() { release(); visit.Leave() }, nil
}
