package land

import (
	"context"
	"errors"

	"drover/convoy/api"
	"drover/convoy/internal/ledger"
	"drover/convoy/task"
)

// workMergeQueue sees that a project's queue is being worked. Projects do not wait for each other.
func (s *Service) workMergeQueue(project task.ProjectID) {
	b := &s.state
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.ctx.Err() != nil {
		return
	}
	_, working := b.merging[project]
	b.merging[project] = true
	if !working {
		b.work.Go(func() {
			for b.goOn(project) {
				s.mergeAllQueued(project)
			}
		})
	}
}

// goOn reports whether a project's queue has grown since it was last read, and otherwise ends the work on it.
func (b *background) goOn(project task.ProjectID) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.merging[project] {
		delete(b.merging, project)
		return false
	}
	b.merging[project] = false
	return true
}

func (s *Service) mergeAllQueued(project task.ProjectID) {
	for s.state.ctx.Err() == nil {
		t, found := s.nextToMerge(project)
		if !found {
			return
		}
		if err := s.mergeQueued(t); err != nil {
			// The store failed. The entry stays, for the next engine.
			ledger.Log(t.ID).Error("the merge queue stopped", "error", err)
			s.state.tell(t.ID, *t.InMergeQueue(), mergeOutcome{err: err})
			return
		}
	}
}

func (s *Service) nextToMerge(project task.ProjectID) (task.Task, bool) {
	queued, _ := s.queuedMerges() // What cannot be read stays for the next engine.
	for _, t := range queued {
		if t.Workspaces[0].Project == project && t.InMergeQueue().Pending() {
			return t, true
		}
	}
	return task.Task{}, false
}

// mergeQueued lands a queued task, or records why not. It fails only if the store does.
func (s *Service) mergeQueued(t task.Task) error {
	entry := *t.InMergeQueue()
	// amend changes the task, unless the user has withdrawn its entry.
	amend := func(change func(*task.Task)) error {
		_, err := s.Ledger.Update(t.ID, func(t *task.Task) error {
			if stillQueued(t, entry) {
				change(t)
			}
			return nil
		})
		return err
	}
	if err := amend(func(t *task.Task) { t.InMergeQueue().Step = task.QueueChecking }); err != nil {
		return err
	}
	way := exit{
		Confirmation: entry.Confirmation, merging: true, into: entry.Target, method: entry.Method, message: entry.Message,
		wanted: func(t *task.Task) bool { return stillQueued(t, entry) },
	}
	ctx := s.TaskEnv.ForTask(s.state.ctx, t.ID)
	failure := s.leaveWithHooks(ctx, t.ID.Whole(), way, func(ctx context.Context, x examination) error {
		closed, err := s.landAll(ctx, x, way)
		if err == nil {
			s.state.tell(t.ID, entry, mergeOutcome{closed: closed})
		}
		return err
	})
	if failure == nil || s.state.ctx.Err() != nil {
		return nil
	}
	// A caller that sees the entry go waits for this claim, and so finds its outcome.
	release, err := s.Ledger.Locks.Take(context.Background(), t.ID)
	if err != nil {
		return err
	}
	defer release()
	awaited := false
	err = amend(func(t *task.Task) {
		awaited = s.state.awaited(t.ID, entry)
		// A caller who is told at once needs no entry to read the refusal from.
		if awaited {
			t.Workspaces[0].MergeQueue = nil
		} else {
			recordFallOut(t, failure)
		}
	})
	if awaited {
		s.state.tell(t.ID, entry, mergeOutcome{err: failure})
	}
	return err
}

func recordFallOut(t *task.Task, failure error) {
	entry := t.InMergeQueue()
	entry.Step = task.QueueFailed
	entry.Detail = failure.Error()
	switch refusal, _ := errors.AsType[*task.Refusal](failure); {
	case refusal == nil:
	case refusal.Code == task.CodeConflict:
		entry.Reason = task.Conflict
	case refusal.Action == task.ActionFixMerge && t.Proof.Failure != nil:
		entry.Reason = task.CheckFailed
		entry.Checks = t.Proof.Failure.Failed()
	}
}

func stillQueued(t *task.Task, entry task.QueueEntry) bool {
	if len(t.Workspaces) == 0 {
		return false
	}
	now := t.InMergeQueue()
	return now.Pending() && now.Added.Equal(entry.Added)
}

// mergeOutcome is what the queue made of a task.
type mergeOutcome struct {
	closed api.Closed
	err    error
}

// mergeCaller is a call of Merge that waits for its entry's outcome.
type mergeCaller struct {
	entry task.QueueEntry
	// outcome has room for the one that is sent.
	outcome chan mergeOutcome
}

// expect registers a caller for an entry's outcome, until leave is called.
func (b *background) expect(id task.ID, entry task.QueueEntry) (outcome <-chan mergeOutcome, leave func()) {
	caller := mergeCaller{entry: entry, outcome: make(chan mergeOutcome, 1)}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.callers[id] = caller
	return caller.outcome, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.callers, id)
	}
}

func (b *background) awaited(id task.ID, entry task.QueueEntry) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.callers[id].entry.Added.Equal(entry.Added)
}

// tell hands an entry's outcome to its caller, if it has one.
func (b *background) tell(id task.ID, entry task.QueueEntry, outcome mergeOutcome) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if caller := b.callers[id]; caller.entry.Added.Equal(entry.Added) {
		delete(b.callers, id)
		caller.outcome <- outcome
	}
}
