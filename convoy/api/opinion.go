package api

import (
	"context"
	"io"
	"strconv"
	"time"

	"drover/convoy/task"
)

// NewOpinion asks an agent to review a task's changes. Agent is required.
type NewOpinion struct {
	task.Options
	// Focus is what to look at most, if anything.
	Focus string `json:"focus,omitempty"`
}

// Opinion is where a second opinion stands.
type Opinion struct {
	Task   task.ID      `json:"task"`
	Number int          `json:"number"`
	Agent  task.AgentID `json:"agent"`
	// State is queued, running, ready, needs_attention or stopped. Only a ready one has Findings.
	State  task.State  `json:"state"`
	Reason task.Reason `json:"reason"`
	Detail string      `json:"detail"`
	// Activity is what an active one is doing, or why it waits.
	Activity string `json:"activity,omitempty"`
	// Findings counts the comments that it added. With Unparsed, its answer was
	// no list of findings, and arrived as one comment.
	Findings int  `json:"findings"`
	Unparsed bool `json:"unparsed"`
	// Result is the whole answer.
	Result string     `json:"result"`
	Usage  task.Usage `json:"usage"`
	// After is the attempt whose work it saw.
	After   int       `json:"after"`
	Started time.Time `json:"started,omitzero"`
}

// Summary says what came of the opinion, or what it is doing.
func (o Opinion) Summary() string {
	switch {
	case o.State.Active():
		return o.Activity
	case o.State == task.Stopped:
		return "Stopped, so no findings were taken."
	case o.State != task.Ready:
		return o.Detail + " No findings were taken."
	case o.Unparsed:
		return "Its answer was not a list of findings, so it was added whole, as one comment."
	case o.Findings == 0:
		return "It found nothing to fix."
	}
	return task.Count(o.Findings, "finding") + ", added as comments for you to accept or dismiss."
}

// AskOpinion queues a review of a settled task's changes as they are now. A
// task has one at a time, and can be continued meanwhile.
func (c *Client) AskOpinion(ctx context.Context, id task.ID, o NewOpinion) (Opinion, error) {
	return post[Opinion](ctx, c, taskPath(id)+"/opinions", o)
}

func opinionPath(id task.ID, number int) string {
	return taskPath(id) + "/opinions/" + strconv.Itoa(number)
}

// WaitOpinion returns an opinion as soon as it is not active. Here and below, number 0 is the newest.
func (c *Client) WaitOpinion(ctx context.Context, id task.ID, number int) (Opinion, error) {
	return get[Opinion](ctx, c, opinionPath(id, number)+"/wait", nil)
}

// StopOpinion ends the newest opinion, and returns once it has settled.
func (c *Client) StopOpinion(ctx context.Context, id task.ID) (Opinion, error) {
	return post[Opinion](ctx, c, taskPath(id)+"/opinions/stop", nil)
}

// OpinionStdout copies what an opinion's CLI has printed to w, byte for byte.
func (c *Client) OpinionStdout(ctx context.Context, w io.Writer, id task.ID, number int) error {
	return c.download(ctx, w, opinionPath(id, number)+"/stdout", nil)
}
