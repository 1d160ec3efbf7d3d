// Package connections keeps the user's MCP servers, and their secrets.
package connections

import (
	"drover/availability"
	"drover/convoy/api"
	"drover/convoy/internal/ledger"
	"drover/convoy/internal/taskenv"
	"drover/store"
)

// Service is given what it needs by the engine, before its first use.
type Service struct {
	Store   *store.Store
	Home    api.Home
	Checker *availability.Checker
	Ledger  *ledger.Ledger
	TaskEnv *taskenv.Service

	Pools connections
}
