// Package checks runs a task's checks in its own worktree, and says what they prove.
package checks

import (
	"sync"

	"drover/convoy/internal/ledger"
	"drover/convoy/internal/projects"
	"drover/convoy/internal/queue"
	"drover/convoy/internal/reviews"
	"drover/convoy/internal/workspace"
	"drover/convoy/task"
	"drover/store"
)

// Service is given what it needs by the engine, before its first use.
type Service struct {
	Store     *store.Store
	Ledger    *ledger.Ledger
	Queue     *queue.Queue
	Projects  *projects.Service
	Workspace *workspace.Service
	Reviews   *reviews.Service

	mu     sync.Mutex
	trials map[task.ID]RunningTrial
}
