// Package tasks carries out the user's commands on a task: create, continue, edit, stop,
// discard and restore.
package tasks

import (
	"context"

	"drover/agents/proc"
	"drover/convoy/api"
	"drover/convoy/claim"
	"drover/convoy/environ"
	"drover/convoy/internal/agy"
	"drover/convoy/internal/ledger"
	"drover/convoy/internal/projects"
	"drover/convoy/internal/queue"
	"drover/convoy/internal/reviews"
	"drover/convoy/internal/roster"
	"drover/convoy/internal/taskenv"
	"drover/convoy/internal/turns"
	"drover/convoy/internal/workspace"
	"drover/convoy/task"
	"drover/store"
	"drover/worktree"
)

// Service is given what it needs by the engine, before its first use.
type Service struct {
	Store     *store.Store
	Git       *worktree.Git
	Home      api.Home
	Env       proc.Env
	Environs  *environ.Service
	Ledger    *ledger.Ledger
	Queue     *queue.Queue
	TaskEnv   *taskenv.Service
	Turns     *turns.Service
	Roster    *roster.Service
	Projects  *projects.Service
	Workspace *workspace.Service
	Agy       *agy.Service
	Reviews   *reviews.Service

	// Rehearsed returns the tasks that have passed the rehearsal, in landing order.
	Rehearsed func(context.Context) ([]task.Task, error)

	joins joins
	// editing keeps two edits from closing a cycle of followers between them.
	editing claim.One
}
