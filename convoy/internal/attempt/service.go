// Package attempt takes one turn from the queue to its verdict: it prepares the worktree, runs
// the agent, saves a checkpoint and runs the checks. After a crash it takes over what was left.
package attempt

import (
	"drover/convoy/environ"
	"drover/convoy/internal/agy"
	"drover/convoy/internal/asking"
	"drover/convoy/internal/checks"
	"drover/convoy/internal/guard"
	"drover/convoy/internal/land"
	"drover/convoy/internal/ledger"
	"drover/convoy/internal/queue"
	"drover/convoy/internal/reviews"
	"drover/convoy/internal/roster"
	"drover/convoy/internal/subtasks"
	"drover/convoy/internal/taskenv"
	"drover/convoy/internal/tasks"
	"drover/convoy/internal/tools"
	"drover/convoy/internal/turns"
	"drover/convoy/internal/workspace"
	"drover/convoy/runner"
	"drover/store"
	"drover/worktree"
)

// Service is given what it needs by the engine, before its first use.
type Service struct {
	Store     *store.Store
	Git       *worktree.Git
	Runners   *runner.Pool
	Environs  *environ.Service
	Ledger    *ledger.Ledger
	Queue     *queue.Queue
	TaskEnv   *taskenv.Service
	Turns     *turns.Service
	Roster    *roster.Service
	Guard     *guard.Service
	Workspace *workspace.Service
	Agy       *agy.Service
	Reviews   *reviews.Service
	Checks    *checks.Service
	Tasks     *tasks.Service
	Asking    *asking.Service
	Land      *land.Service
	Subtasks  *subtasks.Service
	Tools     *tools.Service

	// Execute, if set, takes the place of the runner.
	Execute Executor
}
