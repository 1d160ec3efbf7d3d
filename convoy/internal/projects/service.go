// Package projects keeps the user's repositories, and works out the settings in force for
// each from the user's own and the repository's .drover.toml.
package projects

import (
	"context"

	"drover/agents/proc"
	"drover/convoy/api"
	"drover/convoy/environ"
	"drover/convoy/internal/ledger"
	"drover/convoy/internal/roster"
	"drover/convoy/internal/taskenv"
	"drover/convoy/task"
	"drover/store"
	"drover/worktree"
)

// Service is given what it needs by the engine, before its first use.
type Service struct {
	Store    *store.Store
	Git      *worktree.Git
	Home     api.Home
	Env      proc.Env
	Self     string
	Environs *environ.Service
	Ledger   *ledger.Ledger
	TaskEnv  *taskenv.Service
	Roster   *roster.Service

	// OnChanged is told of a project that was added or, as "", that one was removed.
	OnChanged func(task.ProjectID)
	// BeforeRemoval erases what higher services keep for a project.
	BeforeRemoval func(context.Context, task.ProjectID) error
	// OnSettings is told that the user has changed the settings of a project.
	OnSettings func()
	// OnAnswered is given each task on autopilot that had stopped for commands which now have their answer.
	OnAnswered func(context.Context, task.Task) error

	fetches fetches
}
