// Package convoys sends one prompt to several projects or agents, and takes steps on all of their tasks.
package convoys

import (
	"drover/convoy/api"
	"drover/convoy/fleet"
	"drover/convoy/internal/checks"
	"drover/convoy/internal/land"
	"drover/convoy/internal/ledger"
	"drover/convoy/internal/projects"
	"drover/convoy/internal/queue"
	"drover/convoy/internal/reviews"
	"drover/convoy/internal/roster"
	"drover/convoy/internal/tasks"
	"drover/store"
	"drover/worktree"
)

// Service is given what it needs by the engine, before its first use.
type Service struct {
	Store    *store.Store
	Git      *worktree.Git
	Home     api.Home
	Ledger   *ledger.Ledger
	Queue    *queue.Queue
	Projects *projects.Service
	Roster   *roster.Service
	Reviews  *reviews.Service
	Checks   *checks.Service
	Tasks    *tasks.Service
	Land     *land.Service

	patches fleet.Patches
}
