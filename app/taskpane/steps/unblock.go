package steps

import (
	"context"

	"drover/app/taskpane/current"
	"drover/convoy/api"
	"drover/convoy/task"
)

func (r *Runner) unblockLabel() string {
	if task.BlockedDuring(r.Task.Blocks, task.ForCommitHook) {
		return "Allow for this project"
	}
	return "Allow and try again"
}

func (r *Runner) unblock() { r.unblockThen(r.Task.Task, nil) }

// unblockThen names what is on screen, so that nothing which was blocked since is allowed unseen.
func (r *Runner) unblockThen(t api.Task, then func()) {
	request := api.Unblock{Targets: task.BlockTargets(t.Blocks)}
	r.Task.Perform(current.Request{
		Task: t.ID, Doing: "Allowing…", Failed: "Not allowed", OnSuccess: then,
		Call: func(ctx context.Context, c *api.Client) (api.Closed, error) { return c.Unblock(ctx, t.ID, request) },
	})
}
