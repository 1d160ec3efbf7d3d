// Package workspace looks after a task's worktrees: it prepares them, runs the project's
// commands in them, saves checkpoints, and removes them again.
package workspace

import (
	"sync/atomic"
	"time"

	"drover/agents/proc"
	"drover/convoy/api"
	"drover/convoy/internal/ledger"
	"drover/convoy/internal/projects"
	"drover/convoy/internal/queue"
	"drover/convoy/internal/taskenv"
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
	Ledger   *ledger.Ledger
	Queue    *queue.Queue
	TaskEnv  *taskenv.Service
	Projects *projects.Service

	// Commands holds the project's commands that are under way.
	Commands commands
	wishes   chan spareWish
	// unarchived wakes the moving of checkpoints, and archiving says that it is under way.
	unarchived chan struct{}
	archiving  atomic.Bool
	// started tells the spare checkouts of an earlier engine from this one's.
	started time.Time
}
