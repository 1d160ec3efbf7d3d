package convoy

import (
	"context"
	"slices"
	"sync"

	"drover/agents/proc"
	"drover/agents/sandbox"
	"drover/availability"
	"drover/convoy/environ"
	"drover/convoy/task"
	"drover/worktree"
)

// TaskVariable holds the task's id in an agent's environment.
const TaskVariable = "DROVER_TASK"

// Which environment a program gets travels in the context. It is that of the
// shell which asked, if one did; or else that of the task which the work is for;
// or else the session's.

type taskKey struct{}

// ForTask returns a context for work on a task. A shell that asked for it still comes first.
func (e *Engine) ForTask(ctx context.Context, prefix task.ID) context.Context {
	return context.WithValue(ctx, taskKey{}, sync.OnceValues(func() (task.Task, error) { return e.store.FindTask(prefix) }))
}

// asTask is ForTask for work that gets the task's environment, whoever asked.
func (e *Engine) asTask(ctx context.Context, id task.ID) context.Context {
	return e.ForTask(environ.WithCaller(ctx, nil), id)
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
func (e *Engine) ForShell(ctx context.Context, shell proc.Env) context.Context {
	shell = environ.Inherited(shell)
	e.checker.Hint(shell.Get("PATH"))
	e.environs.Offer(shell)
	return environ.WithCaller(ctx, shell)
}

// environmentOf returns the environment for ctx. With an error it is not whole.
// It may ask the keychain, and run direnv and mise.
func (e *Engine) environmentOf(ctx context.Context) (environ.Environment, error) {
	if shell := environ.Caller(ctx); shell != nil {
		return environ.Environment{Env: shell}, nil
	}
	if t, ok := taskOf(ctx); ok {
		return e.environs.Of(ctx, t, t.Workspaces)
	}
	return e.environs.Shared(ctx)
}

// knownEnv is as much of the environment for ctx as needs no waiting.
func (e *Engine) knownEnv(ctx context.Context) proc.Env {
	if shell := environ.Caller(ctx); shell != nil {
		return shell
	}
	t, _ := taskOf(ctx)
	return e.environs.Known(t)
}

// desktopEnv is the environment for an editor or a terminal. It is never a task's,
// whose secrets would stay in a program that the user keeps open for other work.
func (e *Engine) desktopEnv(ctx context.Context) proc.Env {
	return e.programEnv(context.WithValue(ctx, taskKey{}, nil))
}

// programEnv is knownEnv with the usual folders on its PATH.
func (e *Engine) programEnv(ctx context.Context) proc.Env { return e.checker.EnvFrom(e.knownEnv(ctx), "") }

// forgeEnv is the environment for what signs in to a forge. It is refused only if
// that would be done as someone else.
func (e *Engine) forgeEnv(ctx context.Context) (proc.Env, error) {
	found, err := e.environmentOf(ctx)
	if found.Missing != nil && !found.LacksForgeSignIn() {
		err = nil
	}
	return e.checker.EnvFrom(found.Env, ""), err
}

// toolEnv returns what gives gh and glab their environment.
func (e *Engine) toolEnv() func(context.Context) (proc.Env, error) { return e.forgeEnv }

// gitWithHooks are the commands of Git that run the user's hooks or reach a remote.
var gitWithHooks = []string{"commit", "merge", "rebase", "cherry-pick", "hook", "push", "fetch", "ls-remote", "submodule"}

// gitEnv spares the many calls that only read from waiting for the keychain or direnv.
func (e *Engine) gitEnv(ctx context.Context, args []string) (proc.Env, error) {
	if !slices.ContainsFunc(args, func(arg string) bool { return slices.Contains(gitWithHooks, arg) }) {
		return e.programEnv(ctx), nil
	}
	env, err := e.forgeEnv(ctx)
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
		if spec, release, err = g.policy(env, *c.Reach).Confine(spec); err != nil {
			return -1, err
		}
		defer release()
	}
	return proc.RunTool(ctx, spec, c.Stdin, c.Stdout, c.Stderr)
}
