// Package subtasks lets a task plan first, and hand parts of its work to other tasks.
package subtasks

import (
	"drover/convoy/claim"
	"drover/convoy/internal/asking"
	"drover/convoy/internal/ledger"
	"drover/convoy/internal/queue"
	"drover/convoy/internal/reviews"
	"drover/convoy/internal/roster"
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
	Roster    *roster.Service
	Workspace *workspace.Service
	Reviews   *reviews.Service
	Tasks     *tasks.Service
	Asking    *asking.Service

	// taking lets a task take one subtask's changes at a time.
	taking claim.Each[task.ID]
}
