package api

import (
	"context"

	"drover/convoy/task"
)

// AutopilotChoice switches a task's autopilot on or off.
type AutopilotChoice struct {
	On bool `json:"on"`
}

// SetAutopilot switches the autopilot of an open task and of its open subtasks.
// Switching it on runs failed checks again, so that it can take over from there.
func (c *Client) SetAutopilot(ctx context.Context, id task.ID, choice AutopilotChoice) (Task, error) {
	return post[Task](ctx, c, taskPath(id)+"/autopilot", choice)
}
