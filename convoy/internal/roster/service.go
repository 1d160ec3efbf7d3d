// Package roster knows the agents: which are installed, their accounts, models and modes, and
// which options each accepts.
package roster

import (
	"sync/atomic"

	"drover/agents/proc"
	"drover/agents/registry"
	"drover/availability"
	"drover/convoy/api"
	"drover/convoy/claim"
	"drover/convoy/internal/ledger"
	"drover/convoy/internal/queue"
	"drover/convoy/internal/taskenv"
	"drover/store"
)

// Service is given what it needs by the engine, before its first use.
type Service struct {
	Store   *store.Store
	Home    api.Home
	Env     proc.Env
	Checker *availability.Checker
	Ledger  *ledger.Ledger
	Queue   *queue.Queue
	TaskEnv *taskenv.Service

	// Installs holds the installers that run, or last ran.
	Installs installs
	// Configuring keeps the checker in step with the stored settings.
	Configuring claim.One
	// adapters holds the built-in agents and the custom ones.
	adapters atomic.Pointer[registry.List]
	// accounting lets one command at a time change an account. It is held while
	// the keychain is asked, so nothing else may wait for it.
	accounting claim.One
	inquiries  *inquiries
}
