package convoy

import (
	"context"

	"drover/agents"
	"drover/agents/proc"
	"drover/agents/sandbox"
	"drover/availability"
	"drover/worktree"
)

// TaskVariable holds the task's id in an agent's environment.
const TaskVariable = "DROVER_TASK"

// inherited drops the variables that would send a child to another repository,
// as when the engine was started from a Git hook, or to another engine's bridge.
func inherited(env proc.Env) proc.Env {
	return env.Without("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_NAMESPACE",
		"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE",
		agents.BridgeURLVariable, agents.BridgeTokenVariable)
}

// gitRunner runs Git with the PATH that agents get, so that hooks and filters
// find their tools after a launch from the desktop.
type gitRunner struct {
	checker *availability.Checker
	policy  func(worktree.Reach) sandbox.Policy
	marker  string
}

func (g gitRunner) Run(ctx context.Context, c worktree.Command) (int, error) {
	env := g.checker.Env("")
	git, err := availability.FindGit(env)
	if err != nil {
		return -1, err
	}
	spec := proc.Spec{Path: git, Args: c.Args, Dir: c.Dir, Env: env.With(c.Env...), Marker: g.marker}
	if c.Reach != nil {
		var release func()
		if spec, release, err = g.policy(*c.Reach).Confine(spec); err != nil {
			return -1, err
		}
		defer release()
	}
	return proc.RunTool(ctx, spec, c.Stdin, c.Stdout, c.Stderr)
}

// toolEnv is the environment for any program but an agent.
func (e *Engine) toolEnv() proc.Env { return e.checker.Env("") }
