// Package terminals opens a task in the user's own programs: an editor, a file manager or a terminal.
package terminals

import (
	"drover/availability"
	"drover/convoy/api"
	"drover/convoy/internal/agy"
	"drover/convoy/internal/ledger"
	"drover/convoy/internal/roster"
	"drover/convoy/internal/taskenv"
	"drover/convoy/internal/workspace"
	"drover/store"
)

// Service is given what it needs by the engine, before its first use.
type Service struct {
	Store     *store.Store
	Home      api.Home
	Self      string
	Checker   *availability.Checker
	Ledger    *ledger.Ledger
	TaskEnv   *taskenv.Service
	Roster    *roster.Service
	Workspace *workspace.Service
	Agy       *agy.Service
}
