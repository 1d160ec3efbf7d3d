// Package worktree does all of Drover's Git work: a worktree for each task,
// checkpoints, diffs and merges.
//
// What the user can put right is reported as a [*task.Refusal]. Every method is
// safe for concurrent use, but calls that change one task's worktree (Ensure,
// Merge and Remove) must not overlap.
package worktree

import (
	"context"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"drover/convoy/task"
)

// Command is one run of the git program.
type Command struct {
	Dir  string
	Args []string
	// Env holds variables to add to the runner's environment, or to replace there.
	Env            []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Reach, if set, is all that the command may touch. A runner that cannot hold it to that must fail.
	Reach *Reach
}

// Runner runs git. It must leave out inherited variables that redirect Git,
// such as GIT_DIR. A non-zero exit status is not an error.
type Runner interface {
	Run(ctx context.Context, c Command) (exitCode int, err error)
}

// Git opens repositories. An engine has one, so that all the handles on a
// repository take turns.
type Git struct {
	runner    Runner
	versionOK atomic.Bool
	memory    memory
	// silence, if set, replaces the usual patience with a remote.
	silence time.Duration
	standIn func(worktree string) (StandIn, bool)
	// mark is in the name of each temporary folder.
	mark    string
	spareAt func(task.ProjectID) string
	mounts  func() bool
	// storesFolder holds the store of each repository.
	storesFolder string

	mu      sync.Mutex
	locks   map[string]*repoLocks  // by common Git directory
	stores  map[string]*store      // by name
	layouts map[string]knownLayout // by checkout
}

// New returns a Git that runs its commands through r.
func New(r Runner) *Git {
	return &Git{runner: r, locks: map[string]*repoLocks{}, stores: map[string]*store{}, layouts: map[string]knownLayout{}}
}

// repoLocks serialise work on one repository. They are separate so that a slow
// commit hook does not hold up new tasks.
type repoLocks struct {
	// admin covers the list of worktrees and the shared config, which Git does
	// not update safely from two processes.
	admin repoLock
	merge repoLock
	// seal covers the files that reseal puts back, and private the copies of the refs.
	seal, private repoLock
	// save covers lastSave.
	save     repoLock
	lastSave lastSave
}

func (g *Git) locksOf(common string) *repoLocks {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.locks[common] == nil {
		g.locks[common] = &repoLocks{
			admin: make(repoLock, 1), merge: make(repoLock, 1), seal: make(repoLock, 1), private: make(repoLock, 1), save: make(repoLock, 1),
		}
	}
	return g.locks[common]
}

// repoLock is a mutex whose wait can be cancelled.
type repoLock chan struct{}

func (l repoLock) do(ctx context.Context, work func() error) error {
	select {
	case l <- struct{}{}:
		defer func() { <-l }()
		return work()
	case <-ctx.Done():
		return ctx.Err()
	}
}
