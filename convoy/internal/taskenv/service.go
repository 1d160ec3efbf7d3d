// Package taskenv chooses the environment of every program that the engine starts. It is that
// of the shell which asked, if one did; or else that of the task which the work is for;
// or else the session's. Which of them applies travels in the context.
package taskenv

import (
	"drover/agents/proc"
	"drover/availability"
	"drover/convoy/api"
	"drover/convoy/environ"
	"drover/convoy/internal/ledger"
	"drover/store"
	"drover/worktree"
)

// Service is given what it needs by the engine, before its first use.
type Service struct {
	Store    *store.Store
	Git      *worktree.Git
	Home     api.Home
	Env      proc.Env
	Checker  *availability.Checker
	Environs *environ.Service
	Ledger   *ledger.Ledger
}
