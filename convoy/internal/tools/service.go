// Package tools gives each turn its tools on the bridge, and keeps the messages and the
// evidence that they record.
package tools

import (
	"drover/convoy/api"
	"drover/convoy/bridge"
	"drover/convoy/internal/asking"
	"drover/convoy/internal/connections"
	"drover/convoy/internal/ledger"
	"drover/convoy/internal/projects"
	"drover/convoy/internal/subtasks"
	"drover/convoy/internal/taskenv"
	"drover/convoy/internal/turns"
	"drover/convoy/internal/workspace"
	"drover/convoy/runner"
	"drover/store"
)

// Service is given what it needs by the engine, before its first use.
type Service struct {
	Store       *store.Store
	Home        api.Home
	Port        int
	Bridge      *bridge.Server
	Runners     *runner.Pool
	Ledger      *ledger.Ledger
	TaskEnv     *taskenv.Service
	Turns       *turns.Service
	Projects    *projects.Service
	Connections *connections.Service
	Workspace   *workspace.Service
	Asking      *asking.Service
	Subtasks    *subtasks.Service
}
