package workspace

import (
	"context"
	"slices"
	"strings"

	"drover/agents/sandbox"
	"drover/convoy/internal/taskenv"
	"drover/convoy/task"
)

// withEnvironment returns the worktree with the environment of one command. It
// refuses a check that could run the user's checkout in place of the worktree.
func (b PreparedWorktree) withEnvironment(ctx context.Context, purpose task.Purpose, command string) (PreparedWorktree, error) {
	t, err := b.service.Store.FindTask(b.id)
	if err != nil {
		return b, err
	}
	if b.env, err = b.service.TaskEnv.EnvIn(ctx, t, b.Place.Dir(), b.places(t), []task.Workspace{b.W}); err != nil {
		return b, err
	}
	b.env.Env = b.env.Env.With("DROVER_REPO="+b.repo.Path(), "DROVER_WORKTREE="+b.Place.Dir())
	if b.ConfinesCommands() {
		b.env.Env = b.service.TaskEnv.Environs.WithoutAgentKeys(b.env.Env, b.W.Project)
	}
	if purpose == task.ForCheck {
		b.env.Env, err = b.env.Guard.ForCheck(b.env.Env.With("DROVER_REPO="+b.Place.Dir()), command)
	}
	return b, err
}

// places returns the task's workspaces with the worktrees that its commands must use.
func (b PreparedWorktree) places(t task.Task) []task.Workspace {
	places := slices.Clone(t.Workspaces)
	for _, in := range append([]PreparedWorktree{b}, b.Beside...) {
		if at := slices.IndexFunc(places, func(w task.Workspace) bool { return w.Name == in.W.Name }); at >= 0 {
			places[at].Worktree = in.Place.Dir()
		}
	}
	return places
}

// sandbox returns the policy of a command, or nil if the task is not confined.
func (b PreparedWorktree) sandbox(ctx context.Context) (*sandbox.Policy, error) {
	policy, err := b.commandPolicy(ctx)
	return b.env.AllowIn(policy), err
}

// commandNotFound is the exit status by which a shell says so.
const commandNotFound = 127

// explained adds to a failed command's output what its environment may have to do with it.
func (b PreparedWorktree) explained(ended task.Execution) task.Execution {
	if ended.Outcome != task.OutcomeFailed || ended.ExitCode == nil || *ended.ExitCode != commandNotFound {
		return ended
	}
	switch t, _ := b.service.Store.FindTask(b.id); {
	case b.env.Absent != nil:
		ended.Output = "Drover: your PATH has " + strings.Join(b.env.Absent, " and ") + " of your checkout, which the worktree lacks. A set-up command can make it there.\n" + ended.Output
	case !t.Environment.FromShell():
		ended.Output = "Drover: a program was not found. " + taskenv.ImportAdvice + "\n" + ended.Output
	}
	return ended
}
