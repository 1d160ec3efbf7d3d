package api

import (
	"context"
	"net/http"
	"net/url"
	"strconv"

	"drover/convoy/task"
)

// Asking is what a task's agent has asked of the user.
type Asking struct {
	// Questions await an answer. They stay open when the turn ends.
	Questions []task.Question `json:"questions,omitempty"`
	// Requests are the last attempt's permission requests that are open, or that nobody answered.
	Requests []task.Petition `json:"permission_requests,omitempty"`
	// Grants are allowed without asking.
	Grants []task.Grant `json:"grants,omitempty"`
}

// NewestAsk returns the highest number of a question or a request, or 0.
func (a Asking) NewestAsk() (number int) {
	for _, q := range a.Questions {
		number = max(number, q.Number)
	}
	for _, p := range a.Requests {
		number = max(number, p.Number)
	}
	return number
}

// Answer answers a question. Number may be 0 when only one is open.
type Answer struct {
	Number int    `json:"number,omitempty"`
	Text   string `json:"text"`
}

// Ruling decides permission requests. Numbers may be empty when there is only one.
type Ruling struct {
	Numbers []int       `json:"numbers,omitempty"`
	Choice  task.Choice `json:"choice"`
	// Prefixes make a grant for the task or the project cover every command that starts with one of them.
	Prefixes []string `json:"prefixes,omitempty"`
	// Reason goes with a denial, and the agent is told it.
	Reason string `json:"reason,omitempty"`
}

// Answer gives an answer to the turn that asked. If that has ended, the answer
// to its last open question continues the task.
func (c *Client) Answer(ctx context.Context, id task.ID, a Answer) (Task, error) {
	return post[Task](ctx, c, taskPath(id)+"/answer", a)
}

// Decide allows or denies open requests. On a settled task, it allows requests
// that nobody answered and continues; [task.AllowOnce] then holds for that attempt.
func (c *Client) Decide(ctx context.Context, id task.ID, r Ruling) (Task, error) {
	return post[Task](ctx, c, taskPath(id)+"/decide", r)
}

// RevokeGrants takes back all that a task was allowed.
func (c *Client) RevokeGrants(ctx context.Context, id task.ID) (Task, error) {
	return call[Task](ctx, c, request{method: http.MethodDelete, path: taskPath(id) + "/grants"})
}

// Waits returns how long permission requests wait.
func (c *Client) Waits(ctx context.Context) (task.Waits, error) {
	return get[task.Waits](ctx, c, "waits", nil)
}

// SetWaits changes how long permission requests wait.
func (c *Client) SetWaits(ctx context.Context, w task.Waits) (task.Waits, error) {
	return post[task.Waits](ctx, c, "waits", w)
}

// Attend is [Client.Updates] for a client that shows every permission request to
// a person. While the stream is open, requests get the longer wait.
func (c *Client) Attend(ctx context.Context) (*Updates, error) {
	return c.updates(ctx, url.Values{"attend": {"true"}})
}

// Follow streams only some tasks, named in full: each as it is now, and then as
// it changes. With attend, it is [Client.Attend] for those tasks.
func (c *Client) Follow(ctx context.Context, attend bool, ids ...task.ID) (*Updates, error) {
	query := url.Values{"attend": {strconv.FormatBool(attend)}}
	for _, id := range ids {
		query.Add("task", string(id))
	}
	return c.updates(ctx, query)
}
