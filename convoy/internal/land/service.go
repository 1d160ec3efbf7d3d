// Package land takes work out of its worktree, by a merge or a push. It gathers the facts for
// package gate, works the merge queue, and foresees conflicts.
package land

import (
	"context"
	"sync/atomic"

	"drover/convoy/claim"
	"drover/convoy/internal/checks"
	"drover/convoy/internal/ledger"
	"drover/convoy/internal/projects"
	"drover/convoy/internal/queue"
	"drover/convoy/internal/reviews"
	"drover/convoy/internal/roster"
	"drover/convoy/internal/taskenv"
	"drover/convoy/internal/tasks"
	"drover/convoy/internal/workspace"
	"drover/convoy/task"
	"drover/store"
	"drover/worktree"
)

// Service is given what it needs by the engine, before its first use.
type Service struct {
	Store     *store.Store
	Git       *worktree.Git
	Ledger    *ledger.Ledger
	Queue     *queue.Queue
	TaskEnv   *taskenv.Service
	Roster    *roster.Service
	Projects  *projects.Service
	Workspace *workspace.Service
	Reviews   *reviews.Service
	Checks    *checks.Service
	Tasks     *tasks.Service
	// SendBack is the rehearsal's way to resolve what a task has met there.
	SendBack func(context.Context, task.Task) (_ task.Task, sent bool, err error)

	state background
	bases baseResults
	// unmerging counts the merges that are being undone.
	unmerging atomic.Int32
	// A task has one call of Merge, and one trial, at a time.
	mergeCalls, trials claim.Each[task.ID]
}
