// Package agy runs a turn, with what Antigravity needs around it: its hook, its private
// home and its live sessions. No other package of the engine knows that CLI.
package agy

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
	Self    string
	Checker *availability.Checker
	Ledger  *ledger.Ledger
	TaskEnv *taskenv.Service

	Sessions sessions
}
