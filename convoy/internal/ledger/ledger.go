// Package ledger is where every other service finds, claims and changes a task.
// Storing a change and announcing it are one call, so none is missed.
package ledger

import (
	"context"

	"drover/convoy/api"
	"drover/convoy/claim"
	"drover/convoy/internal/folders"
	"drover/convoy/task"
	"drover/store"
	"drover/worktree"
)

// Ledger reads and writes the tasks of one data folder.
type Ledger struct {
	Store *store.Store
	Git   *worktree.Git
	Home  api.Home
	Work  folders.Work

	// The engine gives these, because they need services above this one.
	// OnWaiting hands the queue a task that now waits for a turn, or for a new run of its checks.
	OnWaiting func(task.ID)
	// OnManyQueued is OnWaiting for new tasks that come together.
	OnManyQueued func([]task.Task)
	// BeforeOp readies a claimed task for an operation on its worktree, or refuses.
	BeforeOp func(context.Context, task.Task, task.Op) (task.Task, error)
	// Summarize returns a task as clients see it.
	Summarize func(task.Task) api.Task

	Feed feed
	// Locks lets one user command at a time act on a task.
	Locks claim.Each[task.ID]
	loans loans
}
