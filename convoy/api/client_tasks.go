package api

import (
	"context"
	"io"
	"net/url"
	"strconv"

	"drover/convoy/task"
)

// segment escapes a name for a URL path, where "", "." and ".." would vanish.
func segment[S ~string](name S) string {
	switch name {
	case "", ".", "..":
		return "%20" + string(name)
	}
	return url.PathEscape(string(name))
}

func taskPath(id task.ID) string { return "tasks/" + segment(id) }

// CreateTask queues a task. Bad input is refused and creates nothing.
func (c *Client) CreateTask(ctx context.Context, t NewTask) (Task, error) {
	return post[Task](ctx, c, "tasks", t)
}

// Tasks returns a page of the tasks that q selects.
func (c *Client) Tasks(ctx context.Context, q TaskQuery) (TaskPage, error) {
	query := url.Values{
		"group": {string(q.Group)}, "project": {string(q.Project)}, "search": {q.Search},
		"limit": {strconv.Itoa(q.Limit)}, "after": {q.After}, "agent": {string(q.Agent)},
	}
	for _, state := range q.States {
		query.Add("state", string(state))
	}
	return get[TaskPage](ctx, c, "tasks", query)
}

// Task returns one task. Here and everywhere, id may be a unique prefix.
func (c *Client) Task(ctx context.Context, id task.ID) (TaskDetail, error) {
	return get[TaskDetail](ctx, c, taskPath(id), nil)
}

// Wait returns the task as soon as it is not active.
func (c *Client) Wait(ctx context.Context, id task.ID) (Task, error) {
	return get[Task](ctx, c, taskPath(id)+"/wait", nil)
}

// Continue queues another attempt of a settled task.
func (c *Client) Continue(ctx context.Context, id task.ID, next Continuation) (Task, error) {
	return post[Task](ctx, c, taskPath(id)+"/continue", next)
}

// Stop ends an active task's attempt, and returns once the task has settled.
func (c *Client) Stop(ctx context.Context, id task.ID) (Task, error) {
	return post[Task](ctx, c, taskPath(id)+"/stop", nil)
}

// Merge lands a settled task's work through the merge queue, and waits for the outcome.
// If the caller goes away, the merge goes on; [Client.LeaveMergeQueue] cancels it.
func (c *Client) Merge(ctx context.Context, id task.ID, m Merge) (Closed, error) {
	return post[Closed](ctx, c, taskPath(id)+"/merge", m)
}

// Discard takes a checkpoint of a settled task, then removes its worktree and branch.
func (c *Client) Discard(ctx context.Context, id task.ID) (Closed, error) {
	return post[Closed](ctx, c, taskPath(id)+"/discard", nil)
}

// Restore undoes Discard.
func (c *Client) Restore(ctx context.Context, id task.ID) (Task, error) {
	return post[Task](ctx, c, taskPath(id)+"/restore", nil)
}

func (r Range) query() url.Values {
	return url.Values{
		"at": {strconv.FormatInt(int64(r.At), 10)}, "backward": {strconv.FormatBool(r.Backward)},
		"limit": {strconv.Itoa(r.Limit)},
	}
}

// Transcript returns a page of the conversation, which runs through all attempts.
func (c *Client) Transcript(ctx context.Context, id task.ID, r Range) (Page[task.Event], error) {
	return get[Page[task.Event]](ctx, c, taskPath(id)+"/transcript", r.query())
}

func attemptPath(id task.ID, attempt int) string {
	return taskPath(id) + "/attempts/" + strconv.Itoa(attempt)
}

// Raw returns a page of an attempt's journal. Attempts count from 1.
func (c *Client) Raw(ctx context.Context, id task.ID, attempt int, r Range) (Page[RawLine], error) {
	return get[Page[RawLine]](ctx, c, attemptPath(id, attempt)+"/raw", r.query())
}

// Stdout copies what an attempt's CLI printed to w, byte for byte. With follow
// it goes on until the attempt ends.
func (c *Client) Stdout(ctx context.Context, w io.Writer, id task.ID, attempt int, follow bool) error {
	return c.download(ctx, w, attemptPath(id, attempt)+"/stdout", url.Values{"follow": {strconv.FormatBool(follow)}})
}

// Changes lists what one attempt changed or, for attempt 0, all of the task's
// work as it is now: committed, uncommitted and untracked.
func (c *Client) Changes(ctx context.Context, id task.ID, attempt int) (task.Changes, error) {
	return get[task.Changes](ctx, c, taskPath(id)+"/changes", url.Values{"attempt": {strconv.Itoa(attempt)}})
}

// Patch copies all of the task's work to w, as a patch that `git apply` accepts.
func (c *Client) Patch(ctx context.Context, w io.Writer, id task.ID) error {
	return c.download(ctx, w, taskPath(id)+"/patch", nil)
}
