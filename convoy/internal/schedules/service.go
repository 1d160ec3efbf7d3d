// Package schedules starts recurring work.
package schedules

import (
	"drover/convoy/internal/convoys"
	"drover/convoy/internal/ledger"
	"drover/convoy/internal/projects"
	"drover/convoy/internal/queue"
	"drover/convoy/internal/tasks"
	"drover/store"
)

// Service is given what it needs by the engine, before its first use.
type Service struct {
	Store    *store.Store
	Ledger   *ledger.Ledger
	Queue    *queue.Queue
	Projects *projects.Service
	Tasks    *tasks.Service
	Convoys  *convoys.Service

	State scheduler
}
