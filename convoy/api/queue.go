package api

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"time"

	"drover/convoy/task"
)

// QueueStatus is the part of [Status] that is about the queue.
type QueueStatus struct {
	Paused bool `json:"paused"`
	// Order lists the queued tasks, the next first.
	Order []task.ID `json:"order"`
	// QuotaPauses are the logins, providers and models that wait for a usage limit to reset,
	// for an outage to end, or for the user to sign in.
	QuotaPauses []task.QuotaPause `json:"quota_pauses"`
	// Pending says that some work will start with nobody acting, so the engine stays.
	Pending bool `json:"pending"`
}

// Queue is all that there is to know of the queue.
type Queue struct {
	QueueStatus
	Settings task.QueueSettings `json:"settings"`
	// Today is the day's budget, and what has been used of it.
	Today task.Allowance `json:"today"`
	// SleepProblem says why the computer could not be kept awake.
	SleepProblem string `json:"sleep_problem,omitempty"`
}

// Queueing is the part of [Task] that is about the queue.
type Queueing struct {
	// After names the tasks that this one follows.
	After *task.After `json:"after,omitempty"`
	// WaitsFor is the one of them that its hold is about.
	WaitsFor task.ID `json:"waits_for,omitempty"`
	// FollowUps have not been sent yet.
	FollowUps []task.FollowUp `json:"follow_ups,omitempty"`
	// Receipts follow the messages given to [Client.Send] and [Client.FollowUp].
	Receipts []task.Receipt `json:"receipts,omitempty"`
	// Steerable says that [Client.Send] would reach the running turn.
	Steerable bool `json:"steerable,omitempty"`
	// Allowance is set if the task has a budget, its own or the default.
	Allowance *task.Allowance `json:"allowance,omitempty"`
	// ResumesAt is when a task that met a usage limit goes on by itself. Stop cancels that.
	ResumesAt time.Time `json:"resumes_at,omitzero"`
	// Load is set once the processes of a running task have been measured.
	Load *task.Load `json:"load,omitempty"`
}

// Following returns the tasks that a new task is to follow.
func (n NewTask) Following() task.After {
	return task.AfterAll(append([]task.ID{n.After}, n.AfterAlso...), n.AfterMerge)
}

// Follow sets the tasks that a new task is to follow.
func (n *NewTask) Follow(after task.After) {
	n.After = after.Task
	n.AfterAlso = after.Also
	n.AfterMerge = after.Merged
}

// TaskEdit changes a draft or a queued task. A nil field keeps what there is.
// Only Budget can also be changed later.
type TaskEdit struct {
	Prompt  *string       `json:"prompt,omitempty"`
	Options *task.Options `json:"options,omitempty"`
	// After with no task follows none.
	After  *task.After  `json:"after,omitempty"`
	Budget *task.Budget `json:"budget,omitempty"`
	// Draft takes a task that has never run out of the queue or, if false, queues it.
	Draft *bool `json:"draft,omitempty"`
}

// Move puts a queued task before another or, with none, last.
type Move struct {
	Before task.ID `json:"before,omitempty"`
}

// Message is the text of a follow-up.
type Message struct {
	Text string `json:"text"`
}

// Queue describes the queue.
func (c *Client) Queue(ctx context.Context) (Queue, error) { return get[Queue](ctx, c, "queue", nil) }

// SetQueueSettings replaces the queue's settings. A lower limit stops nothing that runs.
func (c *Client) SetQueueSettings(ctx context.Context, s task.QueueSettings) (Queue, error) {
	return call[Queue](ctx, c, request{method: http.MethodPut, path: "queue/settings", body: s})
}

// PauseQueue lets no further turn start.
func (c *Client) PauseQueue(ctx context.Context) (Queue, error) {
	return post[Queue](ctx, c, "queue/pause", nil)
}

// ResumeQueue ends the user's pause, and every pause of a login.
func (c *Client) ResumeQueue(ctx context.Context) (Queue, error) {
	return post[Queue](ctx, c, "queue/resume", nil)
}

// MoveTask reorders the queue.
func (c *Client) MoveTask(ctx context.Context, id task.ID, m Move) (Queue, error) {
	return post[Queue](ctx, c, taskPath(id)+"/move", m)
}

// EditTask applies all of an edit, or refuses it and changes nothing.
func (c *Client) EditTask(ctx context.Context, id task.ID, edit TaskEdit) (Task, error) {
	return call[Task](ctx, c, request{method: http.MethodPatch, path: taskPath(id), body: edit})
}

// FollowUp stores a message, to be sent once the turns before it have ended
// well. To a settled task, the oldest message is sent at once; text may then be empty.
func (c *Client) FollowUp(ctx context.Context, id task.ID, text string) (Task, error) {
	return post[Task](ctx, c, taskPath(id)+"/follow-ups", Message{text})
}

// Sent is a task with the receipt of the message that it was just sent.
type Sent struct {
	Task
	Receipt task.Receipt `json:"receipt"`
}

// Send gives a message to the running turn, where the CLI has a channel for
// that. Otherwise it is [Client.FollowUp]. The receipt says which.
func (c *Client) Send(ctx context.Context, id task.ID, text string) (Sent, error) {
	return post[Sent](ctx, c, taskPath(id)+"/send", Message{text})
}

func followUpPath(id task.ID, number int) string {
	return taskPath(id) + "/follow-ups/" + strconv.Itoa(number)
}

// EditFollowUp replaces the text of a follow-up that has not been sent.
func (c *Client) EditFollowUp(ctx context.Context, id task.ID, number int, text string) (Task, error) {
	return call[Task](ctx, c, request{method: http.MethodPut, path: followUpPath(id, number), body: Message{text}})
}

// RemoveFollowUp takes back a follow-up that has not been sent.
func (c *Client) RemoveFollowUp(ctx context.Context, id task.ID, number int) (Task, error) {
	return call[Task](ctx, c, request{method: http.MethodDelete, path: followUpPath(id, number)})
}

// QueuedFirst orders tasks for stopping one by one: a slot that is freed must
// not start a task that is about to be stopped.
func QueuedFirst(tasks []Task) []Task {
	queued := slices.DeleteFunc(slices.Clone(tasks), func(t Task) bool { return t.State != task.Queued })
	return append(queued, slices.DeleteFunc(slices.Clone(tasks), func(t Task) bool { return t.State == task.Queued })...)
}
