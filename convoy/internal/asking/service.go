// Package asking puts a running turn's questions and permission requests to the user, and
// takes the answers back.
package asking

import (
	"sync"

	"drover/convoy/internal/ledger"
	"drover/convoy/internal/queue"
	"drover/convoy/internal/taskenv"
	"drover/convoy/internal/tasks"
	"drover/convoy/internal/turns"
	"drover/convoy/internal/workspace"
	"drover/convoy/task"
	"drover/store"
)

// Service is given what it needs by the engine, before its first use.
type Service struct {
	Store     *store.Store
	Ledger    *ledger.Ledger
	Queue     *queue.Queue
	Turns     *turns.Service
	TaskEnv   *taskenv.Service
	Workspace *workspace.Service
	Tasks     *tasks.Service

	watchers watchers
	mu       sync.Mutex
	// open holds the requests of each running turn.
	open map[task.ID]*OpenRequests
}
