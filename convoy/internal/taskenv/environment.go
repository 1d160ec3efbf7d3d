package taskenv

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"drover/agents/hosts"
	"drover/agents/proc"
	"drover/agents/sandbox"
	"drover/availability"
	"drover/convoy/api"
	"drover/convoy/environ"
	"drover/convoy/forge"
	"drover/convoy/internal/folders"
	"drover/convoy/task"
	"drover/store"
	"drover/worktree"
)

func (s *Service) Keychain() store.Keychain { return store.KeychainOf(s.Home.Private()) }

func (s *Service) FindTmux(ctx context.Context) (string, error) {
	path := availability.FindTool(s.ProgramEnv(ctx), "tmux")
	if path == "" || runtime.GOOS == "windows" {
		return "", task.Refuse(task.CodeInvalid, "A live session needs tmux 3.2 or later, on Linux or macOS, and none was found; install it, or run headless.")
	}
	return path, nil
}

// TaskVariable holds the task's id in an agent's environment.
const TaskVariable = api.TaskVariable

type taskKey struct{}

// ForTask returns a context for work on a task. A shell that asked for it still comes first.
func (s *Service) ForTask(ctx context.Context, id task.ID) context.Context {
	return context.WithValue(ctx, taskKey{}, sync.OnceValues(func() (task.Task, error) { return s.Store.FindTask(id) }))
}

// ForWork is ForTask for work that the queue starts, for which direnv and mise are asked anew.
func (s *Service) ForWork(ctx context.Context, t task.Task) context.Context {
	s.Environs.Refresh(t)
	return s.ForTask(ctx, t.ID)
}

// AsTask is ForTask for work that gets the task's environment, whoever asked.
func (s *Service) AsTask(ctx context.Context, id task.ID) context.Context {
	return s.ForTask(environ.WithCaller(ctx, nil), id)
}

func taskOf(ctx context.Context) (t task.Task, ok bool) {
	find, ok := ctx.Value(taskKey{}).(func() (task.Task, error))
	if !ok {
		return t, false
	}
	t, err := find()
	return t, err == nil
}

// ForShell returns a context for a request from a shell.
func (s *Service) ForShell(ctx context.Context, shell proc.Env) context.Context {
	shell = environ.Inherited(shell)
	s.Checker.Hint(shell.Get("PATH"))
	s.Environs.Offer(shell)
	return environ.WithCaller(ctx, shell)
}

// EnvironmentOf returns the environment for ctx. With an error it is not whole.
// It may ask the keychain, and run direnv and mise.
func (s *Service) EnvironmentOf(ctx context.Context) (environ.Environment, error) {
	if shell := environ.Caller(ctx); shell != nil {
		return environ.Environment{Env: shell}, nil
	}
	if t, ok := taskOf(ctx); ok {
		return s.Environs.Of(ctx, t, t.Workspaces)
	}
	return s.Environs.Shared(ctx)
}

// KnownEnv is as much of the environment for ctx as needs no waiting.
func (s *Service) KnownEnv(ctx context.Context) proc.Env {
	if shell := environ.Caller(ctx); shell != nil {
		return shell
	}
	t, _ := taskOf(ctx)
	return s.Environs.Known(t)
}

// DesktopEnv is the environment for an editor or a terminal. It is never a task's,
// whose secrets would stay in a program that the user keeps open for other work.
func (s *Service) DesktopEnv(ctx context.Context) proc.Env {
	return s.ProgramEnv(context.WithValue(ctx, taskKey{}, nil))
}

// ProgramEnv is KnownEnv with the usual folders on its PATH.
func (s *Service) ProgramEnv(ctx context.Context) proc.Env {
	return s.Checker.EnvFrom(s.KnownEnv(ctx), "")
}

// forgeEnv is the environment for what signs in to a forge. It is refused only if
// that would be done as someone else.
func (s *Service) forgeEnv(ctx context.Context) (proc.Env, error) {
	found, err := s.EnvironmentOf(ctx)
	if found.Missing != nil && !found.LacksForgeSignIn() {
		err = nil
	}
	return s.Checker.EnvFrom(found.Env, ""), err
}

// gitWithHooks are the commands of Git that run the user's hooks or reach a remote.
var gitWithHooks = []string{"commit", "merge", "rebase", "cherry-pick", "hook", "push", "fetch", "ls-remote", "submodule"}

// gitEnv spares the many calls that only read from waiting for the keychain or direnv.
func (s *Service) gitEnv(ctx context.Context, args []string) (proc.Env, error) {
	if !slices.ContainsFunc(args, func(arg string) bool { return slices.Contains(gitWithHooks, arg) }) {
		return s.ProgramEnv(ctx), nil
	}
	env, err := s.forgeEnv(ctx)
	if !slices.Contains(args, "push") {
		// Saving or landing work must not depend on a secret that a hook is unlikely to need.
		err = nil
	}
	return env, err
}

// gitRunner runs Git in the environment for its context, so that hooks and filters find their tools.
type gitRunner struct {
	env    func(ctx context.Context, args []string) (proc.Env, error)
	policy func(proc.Env, worktree.Reach) sandbox.Policy
	marker string
}

func (g gitRunner) Run(ctx context.Context, c worktree.Command) (int, error) {
	env, err := g.env(ctx, c.Args)
	if err != nil {
		return -1, err
	}
	git, err := availability.FindGit(env)
	if err != nil {
		return -1, err
	}
	spec := proc.Spec{Path: git, Args: c.Args, Dir: c.Dir, Env: env.With(c.Env...), Marker: g.marker}
	if c.Reach != nil {
		var release func()
		if spec, release, err = hosts.ForCommand(ctx, g.policy(env, *c.Reach), env).Confine(spec); err != nil {
			return -1, err
		}
		defer release()
	}
	return proc.RunTool(ctx, spec, c.Stdin, c.Stdout, c.Stderr)
}

func (s *Service) Forges() forge.Tools {
	return forge.Tools{Env: s.forgeEnv, Dir: folders.NeutralFolder(s.Home)}
}

// GitRunner returns what runs Git for the engine. policy gives the sandbox of a confined call, and marker marks its processes.
func (s *Service) GitRunner(policy func(proc.Env, worktree.Reach) sandbox.Policy, marker string) worktree.Runner {
	return gitRunner{env: s.gitEnv, policy: policy, marker: marker}
}
