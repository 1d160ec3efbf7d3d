package api

import (
	"context"

	"drover/convoy/task"
)

// Unblock asks to allow what the sandbox kept from a task.
type Unblock struct {
	// Targets are the paths and hosts of [Task.Blocks] to allow. None means all of them.
	Targets []string `json:"targets,omitempty"`
}

// Unblock lists paths and hosts of [Task.Blocks] in the project's settings, and runs again
// what failed, unless that was a merge or a push. The notes say what it did.
func (c *Client) Unblock(ctx context.Context, id task.ID, u Unblock) (Closed, error) {
	return post[Closed](ctx, c, taskPath(id)+"/unblock", u)
}
