package convoy

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"drover/agents/proc"
	"drover/agents/sandbox"
	"drover/convoy/api"
	"drover/convoy/environ"
	"drover/convoy/environ/checkout"
	"drover/convoy/task"
	"drover/worktree"
)

func standInsFolder(home api.Home) string { return filepath.Join(string(home), "stand-ins") }

// worktreeEnv is a task's environment, for a program that runs in one of its worktrees.
type worktreeEnv struct {
	checkout.Redirected
	guard checkout.Guard
	notes []string
}

// envIn returns a task's environment for the folder dir. places are the task's
// workspaces, with the worktrees that the code is to come from, and from those
// whose projects give their variables.
func (e *Engine) envIn(ctx context.Context, t task.Task, dir string, places, from []task.Workspace) (w worktreeEnv, err error) {
	found, err := e.environs.Of(ctx, t, from)
	if err != nil {
		return w, err
	}
	w.guard = checkout.Guard{Dir: dir, Home: e.env.Home(), StandIns: standInsFolder(e.home)}
	for _, place := range places {
		repo, err := e.git.Open(ctx, place.Repo)
		if err != nil {
			return w, err
		}
		w.guard.Projects = append(w.guard.Projects, guardedProject(ctx, repo, place))
	}
	if w.Redirected, err = w.guard.Redirect(e.checker.EnvFrom(found.Env, "")); err != nil {
		return w, err
	}
	w.Env = w.Env.With(TaskVariable + "=" + string(t.ID))
	w.notes = found.Notes
	if t.Environment == "" {
		w.notes = append(w.notes, fmt.Sprintf("This task is from before Drover 0.3, so it ran in its project's environment. `drover env use %s` gives it your shell's.", t.ID))
	}
	return w, nil
}

func guardedProject(ctx context.Context, repo *worktree.Repo, w task.Workspace) checkout.Project {
	place, _ := repo.Place(w)
	return checkout.Project{
		Worktree: place.Dir(), Checkouts: repo.Checkouts(),
		Tracks: func(path string) bool { return repo.Tracks(ctx, w.BaseCommit, path) },
	}
}

// turnEnv returns the environment of a task's agent.
func (e *Engine) turnEnv(ctx context.Context, t task.Task) (worktreeEnv, error) {
	return e.envIn(ctx, t, t.Folder(), t.Workspaces, t.Workspaces)
}

// opinionEnv returns the environment of a reviewer in its throwaway worktree.
func (e *Engine) opinionEnv(ctx context.Context, s sitting) (worktreeEnv, error) {
	places := slices.Clone(s.Workspaces)
	places[0].Worktree = s.dir
	return e.envIn(ctx, s.Task, s.dir, places, s.Workspaces)
}

// allowIn lets a sandbox, if there is one, read the packages that the environment uses.
func (w worktreeEnv) allowIn(policy *sandbox.Policy) *sandbox.Policy {
	if policy == nil {
		return nil
	}
	return new(policy.With(sandbox.Policy{Read: w.Reads}))
}

// withEnvironment returns the bench with the environment of one command. It
// refuses a check that could run the user's checkout in place of the worktree.
func (b bench) withEnvironment(ctx context.Context, purpose task.Purpose, command string) (bench, error) {
	t, err := b.e.store.FindTask(b.id)
	if err != nil {
		return b, err
	}
	if b.env, err = b.e.envIn(ctx, t, b.place.Dir(), b.places(t), []task.Workspace{b.w}); err != nil {
		return b, err
	}
	b.env.Env = b.env.Env.With("DROVER_REPO="+b.repo.Path(), "DROVER_WORKTREE="+b.place.Dir())
	if purpose == task.ForCheck {
		b.env.Env, err = b.env.guard.ForCheck(b.env.Env.With("DROVER_REPO="+b.place.Dir()), command)
	}
	return b, err
}

// places returns the task's workspaces with the worktrees that this bench's commands must use.
func (b bench) places(t task.Task) []task.Workspace {
	places := slices.Clone(t.Workspaces)
	for _, in := range append([]bench{b}, b.beside...) {
		if at := slices.IndexFunc(places, func(w task.Workspace) bool { return w.Name == in.w.Name }); at >= 0 {
			places[at].Worktree = in.place.Dir()
		}
	}
	return places
}

// sandbox returns the policy of a command, or nil if the task is not confined.
func (b bench) sandbox(ctx context.Context) (*sandbox.Policy, error) {
	policy, err := b.commandPolicy(ctx)
	return b.env.allowIn(policy), err
}

// commandNotFound is the exit status by which a shell says so.
const commandNotFound = 127

// explained adds to a failed command's output what its environment may have to do with it.
func (b bench) explained(ended task.Execution) task.Execution {
	if ended.Outcome != task.OutcomeFailed || ended.ExitCode == nil || *ended.ExitCode != commandNotFound {
		return ended
	}
	switch t, _ := b.e.store.FindTask(b.id); {
	case b.env.Absent != nil:
		ended.Output = "Drover: your PATH has " + strings.Join(b.env.Absent, " and ") + " of your checkout, which the worktree lacks. A set-up command can make it there.\n" + ended.Output
	case !t.Environment.FromShell():
		ended.Output = "Drover: a program was not found. " + importAdvice + "\n" + ended.Output
	}
	return ended
}

// secretsOf returns the values to keep out of an agent's journal.
func secretsOf(env proc.Env) (secrets [][]byte) {
	for _, secret := range environ.Secrets(env) {
		secrets = append(secrets, []byte(secret))
	}
	return secrets
}
