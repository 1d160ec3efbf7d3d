package api

import (
	"context"
	"net/url"
	"strconv"

	"drover/convoy/task"
)

// Commands is what Drover itself has run for a task, and is running now.
type Commands struct {
	// Standing is what the checks say about Tree, the worktree's files now. Tree
	// is empty unless the task is settled, has checks and is not linked.
	Standing task.Standing `json:"standing"`
	Tree     string        `json:"tree,omitempty"`
	// Checks are the newest results, which belong to Attempt.
	Checks  []task.Check `json:"checks"`
	Attempt int          `json:"attempt,omitempty"`
	// Trial is set if Checks ran, or are running, before a merge or a push. It says where: "on top of main".
	Trial string          `json:"trial,omitempty"`
	Setup *task.Execution `json:"setup,omitempty"`
	// Service is nil until the run command is started.
	Service *Service `json:"service,omitempty"`
	// Configured are the commands in force for the task, and Undecided those of
	// the repository's that wait for the user's answer.
	Configured []task.Command `json:"configured,omitempty"`
	Undecided  []task.Command `json:"undecided,omitempty"`
	// Problem says why the repository could not be read.
	Problem string `json:"problem,omitempty"`
}

// Service is a start of the project's run command in a task's worktree.
type Service struct {
	task.Execution
	// Port is what the command was given in PORT.
	Port int    `json:"port"`
	URL  string `json:"url"`
}

// Commands returns what Drover has run for a task. An [UpdateTask] comes whenever
// it has more output.
func (c *Client) Commands(ctx context.Context, id task.ID) (Commands, error) {
	return get[Commands](ctx, c, taskPath(id)+"/commands", nil)
}

// CommandOutput is Commands without a look at the repository, for following output.
// It leaves Standing as last seen, and Tree, Configured and Undecided empty.
func (c *Client) CommandOutput(ctx context.Context, id task.ID) (Commands, error) {
	return get[Commands](ctx, c, taskPath(id)+"/commands", url.Values{"output_only": {strconv.FormatBool(true)}})
}

// RunChecks runs a settled task's checks again, and returns once it is checking.
func (c *Client) RunChecks(ctx context.Context, id task.ID) (Task, error) {
	return post[Task](ctx, c, taskPath(id)+"/checks", nil)
}

// FixChecks continues a task with the output of its failed checks as the prompt.
func (c *Client) FixChecks(ctx context.Context, id task.ID) (Task, error) {
	return post[Task](ctx, c, taskPath(id)+"/checks/fix", nil)
}

// StartService starts the project's run command in a task's worktree.
func (c *Client) StartService(ctx context.Context, id task.ID) (Service, error) {
	return post[Service](ctx, c, taskPath(id)+"/service/start", nil)
}

// StopService ends a task's run command and all that it started.
func (c *Client) StopService(ctx context.Context, id task.ID) (Service, error) {
	return post[Service](ctx, c, taskPath(id)+"/service/stop", nil)
}
