// Package digests puts every open task on one page, and lands or takes back all that is proven.
package digests

import (
	"context"
	"log/slog"
	"sync"

	"drover/convoy/api"
	"drover/convoy/claim"
	"drover/convoy/internal/batches"
	"drover/convoy/internal/land"
	"drover/convoy/internal/ledger"
	"drover/convoy/internal/queue"
	"drover/convoy/internal/rehearsals"
	"drover/convoy/internal/reviews"
	"drover/convoy/internal/taskenv"
	"drover/convoy/task"
	"drover/store"
)

// Service is given what it needs by the engine, before its first use.
type Service struct {
	Store      *store.Store
	Ledger     *ledger.Ledger
	Queue      *queue.Queue
	TaskEnv    *taskenv.Service
	Reviews    *reviews.Service
	Land       *land.Service
	Batches    *batches.Service
	Rehearsals *rehearsals.Service
	// Status is the engine's, which says whether the night is done.
	Status func(context.Context) (api.Status, error)

	// landing lets one step on all tasks run at a time.
	landing claim.One

	mu   sync.Mutex
	ctx  context.Context
	stop context.CancelFunc
	work sync.WaitGroup
}

// Start finishes a merge of all tasks, or its undoing, that an earlier engine had begun.
// It comes before the start of the rehearsal, which must not meet a target that is half way.
func (s *Service) Start() error {
	s.ctx, s.stop = context.WithCancel(context.Background())
	record, err := s.Store.MergeAll()
	if err != nil || record.Merging == nil && !record.Undoing {
		return err
	}
	release, err := s.landing.Take(s.ctx)
	if err != nil {
		return err
	}
	slog.Info("finishing the last engine's step on all tasks", "undoing", record.Undoing)
	resume := s.Rehearsals.Pause()
	s.work.Go(func() {
		defer release()
		defer resume()
		if record.Undoing {
			ledger.LogFailure(s.finishUndoing(s.ctx))
			return
		}
		ledger.LogFailure(s.finishMerging(s.ctx, *record.Merging, &outcome{}))
	})
	return nil
}

// Stop lets the task in hand finish. The next engine takes up the rest.
func (s *Service) Stop() {
	// Under the lock, so that no step starts once the wait has begun.
	s.mu.Lock()
	s.stop()
	s.mu.Unlock()
	s.work.Wait()
}

var errStopping = task.Refuse(task.CodeCancelled, "The engine is quitting. The next one finishes what was begun, and `drover digest` shows where each task stands.")

// outliveCaller runs a step that moves branches, with the rehearsal paused, and then calls release.
// It returns early if ctx ends, but the step stops only with the engine.
func (s *Service) outliveCaller(ctx context.Context, release func(), step func(context.Context) error) error {
	done := make(chan error, 1)
	s.mu.Lock()
	if s.ctx.Err() != nil {
		s.mu.Unlock()
		release()
		return errStopping
	}
	s.work.Go(func() {
		// The caller's values hold its environment.
		ctx, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
		defer cancel(nil)
		defer context.AfterFunc(s.ctx, func() { cancel(errStopping) })()
		resume := s.Rehearsals.Pause()
		err := step(ctx)
		resume()
		release()
		done <- err
	})
	s.mu.Unlock()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
