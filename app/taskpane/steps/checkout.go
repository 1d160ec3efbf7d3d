package steps

import (
	"context"

	"drover/convoy/api"
	"drover/convoy/task"
)

func (r *Runner) hasOpenHarms() bool { return len(task.OpenHarms(r.Task.Harms)) > 0 }

func puttingBack(request api.PutBack) call {
	return func(c *api.Client, ctx context.Context, id task.ID) (api.Closed, error) {
		return c.PutBack(ctx, id, request)
	}
}
