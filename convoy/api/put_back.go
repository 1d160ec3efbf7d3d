package api

import (
	"context"

	"drover/convoy/task"
)

// PutBack asks to undo what a task's agent did to the user's checkout and stash.
type PutBack struct {
	// Leave changes nothing there, and only ends the task's need for attention.
	Leave bool `json:"leave,omitempty"`
}

// PutBack restores the files and stash entries in [Task.Harms]. The notes say what it did.
func (c *Client) PutBack(ctx context.Context, id task.ID, p PutBack) (Closed, error) {
	return post[Closed](ctx, c, taskPath(id)+"/put-back", p)
}
