// Package opinions has a second agent review a task's work, in a throwaway worktree.
package opinions

import (
	"drover/convoy/internal/attempt"
	"drover/convoy/internal/ledger"
	"drover/convoy/internal/queue"
	"drover/convoy/internal/reviews"
	"drover/convoy/internal/roster"
	"drover/convoy/internal/taskenv"
	"drover/convoy/internal/tasks"
	"drover/convoy/internal/turns"
	"drover/convoy/internal/workspace"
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
	Turns     *turns.Service
	Roster    *roster.Service
	Workspace *workspace.Service
	Reviews   *reviews.Service
	Tasks     *tasks.Service
	Attempt   *attempt.Service
}
