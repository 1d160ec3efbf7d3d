package api

import (
	"context"
	"net/http"
	"time"

	"drover/convoy/task"
)

// ListFormat is a way to divide a text into tasks.
type ListFormat string

// The formats.
const (
	// FormatList makes a task of each item of a Markdown list or checklist.
	FormatList ListFormat = "list"
	// FormatSections makes a task of each Markdown section, with all the lists in it.
	FormatSections ListFormat = "sections"
	// FormatCSV makes a task of each row.
	FormatCSV ListFormat = "csv"
)

// BatchSource is where the items of a batch come from: a text, a file, or the issues on a forge.
type BatchSource struct {
	// Text is a list as it was pasted or saved, in UTF-8 or UTF-16.
	Text []byte `json:"text,omitempty"`
	// Path is the absolute path of the list's file, which is read if there is no Text.
	Path string `json:"path,omitempty"`
	// Format is empty to have it told from the text. A text that could be read in two ways is then refused.
	Format ListFormat `json:"format,omitempty"`
	// Issues is a search of the open issues on the forge of Repo, such as "label:bug".
	Issues string `json:"issues,omitempty"`
	// Repo is an absolute path in the repository of the items that name none. Issues needs it.
	Repo string `json:"repo,omitempty"`
	// Dir is where an item's relative path is looked for, before the folder of Path.
	Dir string `json:"dir,omitempty"`
}

// BatchItem is one task of a batch, before it is made.
type BatchItem struct {
	// Number is how other items and messages name it. It stays when other items are removed.
	Number int `json:"number"`
	// Line is where it starts in the list, if it came from one.
	Line int `json:"line,omitempty"`
	// Title is made from Prompt, and only shown.
	Title  string `json:"title"`
	Prompt string `json:"prompt"`
	// Project is the project as the list names it, and Repo the absolute path that this means.
	// An item with no Repo goes to that of its batch.
	Project string `json:"project,omitempty"`
	Repo    string `json:"repo,omitempty"`
	// Agent and Model override those of its batch.
	Agent task.AgentID `json:"agent,omitempty"`
	Model string       `json:"model,omitempty"`
	// After holds the Number of each item that it waits for.
	After []int `json:"after,omitempty"`
	// Problem says why it cannot be made. An item that has one is refused, so clear it once the user has edited the item.
	Problem string `json:"problem,omitempty"`
}

// SkippedItem is a part of a list that gives no task.
type SkippedItem struct {
	Line  int    `json:"line,omitempty"`
	Title string `json:"title"`
	// Why is a few words, such as "ticked".
	Why string `json:"why"`
}

// BatchList is what a source holds.
type BatchList struct {
	// Title is the list's heading, its file's name or the search. It may be empty.
	Title   string        `json:"title"`
	Format  ListFormat    `json:"format,omitempty"`
	Items   []BatchItem   `json:"items"`
	Skipped []SkippedItem `json:"skipped,omitempty"`
	// Notes are things to tell the user, such as a project that has no checks.
	Notes []string `json:"notes,omitempty"`
}

// NewBatch asks for a task for each item.
type NewBatch struct {
	// Title is made from the date if it is empty.
	Title string      `json:"title,omitempty"`
	Items []BatchItem `json:"items"`
	// Each is what every task asks for, but for what its item says. Its Prompt is not used.
	// The autopilot is on unless Each switches it off.
	Each NewTask `json:"each"`
	task.BatchLimits
}

// Batch is a batch with how far it has come.
type Batch struct {
	task.Batch
	// Allowance is its budget with what all its turns have used, those of subtasks included.
	Allowance task.Allowance `json:"allowance"`
	// Groups counts its tasks.
	Groups map[task.Group]int `json:"groups"`
	// Hold is set while one of its limits lets no turn start, and Why says so in a sentence with no full stop.
	Hold task.Hold `json:"hold,omitempty"`
	Why  string    `json:"why,omitempty"`
}

// CreatedBatch is a new batch with its tasks, in the order of its items.
type CreatedBatch struct {
	Batch
	Tasks []Task `json:"tasks"`
	// Notes are things to tell the user, such as a project that has no checks.
	Notes []string `json:"notes,omitempty"`
}

// BatchEdit changes a batch's limits. A nil field keeps what there is, and a zero value removes the limit.
type BatchEdit struct {
	Start    *time.Time   `json:"start,omitempty"`
	Deadline *time.Time   `json:"deadline,omitempty"`
	Budget   *task.Budget `json:"budget,omitempty"`
}

func batchPath(id task.BatchID) string { return "batches/" + segment(id) }

// ReadBatch divides a source into items, and starts nothing. A source that holds none is refused.
func (c *Client) ReadBatch(ctx context.Context, source BatchSource) (BatchList, error) {
	return post[BatchList](ctx, c, "batches/read", source)
}

// CheckBatch says what [Client.CreateBatch] would do, and changes nothing. Each item comes
// back with its Repo and Agent, or with its Problem.
func (c *Client) CheckBatch(ctx context.Context, request NewBatch) (BatchList, error) {
	return post[BatchList](ctx, c, "batches/check", request)
}

// CreateBatch queues a task for each item, in one step. If any item is refused nothing is stored, and the message names it.
func (c *Client) CreateBatch(ctx context.Context, request NewBatch) (CreatedBatch, error) {
	return post[CreatedBatch](ctx, c, "batches", request)
}

// Batches lists the batches, newest first.
func (c *Client) Batches(ctx context.Context) ([]Batch, error) {
	return get[[]Batch](ctx, c, "batches", nil)
}

// Batch returns the batch whose id is, or uniquely starts with, id.
func (c *Client) Batch(ctx context.Context, id task.BatchID) (Batch, error) {
	return get[Batch](ctx, c, batchPath(id), nil)
}

// EditBatch changes a batch's limits, and starts what they no longer hold.
func (c *Client) EditBatch(ctx context.Context, id task.BatchID, edit BatchEdit) (Batch, error) {
	return call[Batch](ctx, c, request{method: http.MethodPatch, path: batchPath(id), body: edit})
}
