// Package rehearsals lands the autopilot's finished tasks one after another on a private copy of
// their target, and sends what does not fit back to its agent. Package rehearsal makes the plan.
package rehearsals

import (
	"context"
	"slices"
	"sync"
	"time"

	"drover/convoy/internal/land"
	"drover/convoy/internal/ledger"
	"drover/convoy/internal/queue"
	"drover/convoy/internal/reviews"
	"drover/convoy/internal/taskenv"
	"drover/convoy/internal/tasks"
	"drover/convoy/internal/workspace"
	"drover/convoy/rehearsal"
	"drover/convoy/task"
	"drover/store"
	"drover/worktree"
)

// Service is given what it needs by the engine, before its first use.
type Service struct {
	Store     *store.Store
	Git       *worktree.Git
	Ledger    *ledger.Ledger
	Queue     *queue.Queue
	TaskEnv   *taskenv.Service
	Workspace *workspace.Service
	Reviews   *reviews.Service
	Tasks     *tasks.Service
	Land      *land.Service

	// started tells the outcomes of this engine from those of an earlier one.
	started time.Time
	stop    context.CancelFunc
	work    sync.WaitGroup
	targets targetTips

	mu      sync.Mutex
	running []*runningJob
	pauses  int
}

// Start begins to follow the tasks and their targets.
func (s *Service) Start() {
	ctx, stop := context.WithCancel(context.Background())
	s.started = time.Now()
	s.stop = stop
	s.work.Go(func() { s.follow(ctx) })
}

// Stop ends what is being tried. The next engine tries it again.
func (s *Service) Stop() {
	if s.stop != nil {
		s.stop()
	}
	s.work.Wait()
}

// Lines returns where each task stands, with those that have passed first, in the order that they land.
func (s *Service) Lines(ctx context.Context) ([]rehearsal.Line, error) {
	plan, _, err := s.plan(ctx)
	return plan.Lines, err
}

// Plan returns the lines, together with what is to be done next.
func (s *Service) Plan(ctx context.Context) (rehearsal.Plan, error) {
	plan, _, err := s.plan(ctx)
	return plan, err
}

// Passed returns the tasks that have passed, in the order that they land.
func (s *Service) Passed(ctx context.Context) (passed []task.Task, err error) {
	lines, err := s.Lines(ctx)
	for _, line := range lines {
		if line.Standing == rehearsal.Passed {
			passed = append(passed, line.Task)
		}
	}
	return passed, err
}

// Busy reports whether the rehearsal has anything left to do.
func (s *Service) Busy() bool {
	plan, _, _ := s.plan(context.Background()) // What cannot be read cannot be done either.
	return len(plan.Jobs) > 0
}

// Pause keeps the rehearsal from doing anything, until resume is called.
func (s *Service) Pause() (resume func()) {
	s.mu.Lock()
	s.pauses++
	running := slices.Clone(s.running)
	s.mu.Unlock()
	for _, job := range running {
		job.cancel()
		<-job.done
	}
	return sync.OnceFunc(func() {
		s.mu.Lock()
		s.pauses--
		s.mu.Unlock()
		s.Ledger.Feed.StatusChanged()
	})
}

// Refresh looks at the worktrees of the tasks that have passed, so that one which was edited by hand no longer counts.
func (s *Service) Refresh(ctx context.Context) error {
	passed, err := s.Passed(ctx)
	for _, t := range passed {
		// A worktree that cannot be read is refused by the merge, which says why.
		_, _ = s.Reviews.Refresh(s.TaskEnv.ForTask(ctx, t.ID), t.ID.Whole())
	}
	return err
}
