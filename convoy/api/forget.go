package api

import (
	"context"

	"drover/convoy/task"
)

// Forgotten is the outcome of [Client.Forget].
type Forgotten struct {
	ID task.ID `json:"id"`
	// Subtasks were erased with it.
	Subtasks []task.ID `json:"subtasks,omitempty"`
	// Notes name what stayed, and why.
	Notes []string `json:"notes,omitempty"`
}

// Forget erases a merged or discarded task for good, with its subtasks: records, journals, checkpoints and kept files.
func (c *Client) Forget(ctx context.Context, id task.ID) (Forgotten, error) {
	return post[Forgotten](ctx, c, taskPath(id)+"/forget", nil)
}
