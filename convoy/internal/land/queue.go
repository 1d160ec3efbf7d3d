package land

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"drover/convoy/api"
	"drover/convoy/gate"
	"drover/convoy/task"
)

// Merge puts one settled task in the merge queue, and waits for the outcome.
func (s *Service) Merge(ctx context.Context, ref task.Ref, m api.Merge) (api.Closed, error) {
	way, err := mergeExit(m)
	if err != nil {
		return api.Closed{}, err
	}
	t, err := s.Store.FindRef(ref)
	if err != nil {
		return api.Closed{}, err
	}
	// A second call waits for the first, and then finds the task merged.
	unlock, err := s.mergeCalls.Take(ctx, t.ID)
	if err != nil {
		return api.Closed{}, err
	}
	defer unlock()
	t, release, err := s.Ledger.ClaimSettled(ctx, t.ID.Whole(), task.OpMerge)
	if err != nil {
		return api.Closed{}, err
	}
	entry := newEntry(t, way, time.Now().UTC())
	first, _ := s.nextToMerge(t.Workspaces[0].Project)
	entry.Behind = first.ID != "" && first.ID != t.ID
	outcome, leave := s.state.expect(t.ID, entry)
	defer leave()
	_, err = s.Ledger.Update(t.ID, func(t *task.Task) error {
		t.Workspaces[0].MergeQueue = &entry
		return nil
	})
	release()
	if err != nil {
		return api.Closed{}, err
	}
	s.workMergeQueue(t.Workspaces[0].Project)
	return s.awaitOutcome(ctx, t.ID, outcome)
}

// awaitOutcome also returns if the task leaves the queue with no outcome.
func (s *Service) awaitOutcome(ctx context.Context, id task.ID, outcome <-chan mergeOutcome) (api.Closed, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	left := make(chan error, 1)
	go func() {
		_, err := s.AwaitMerge(ctx, id.Whole())
		left <- err
	}()
	select {
	case told := <-outcome:
		return told.closed, told.err
	case err := <-left:
		if len(outcome) == 0 {
			return api.Closed{}, cmp.Or(err, task.Refuse(task.CodeCancelled, "The merge of task %s was cancelled, and nothing was merged.", id))
		}
	}
	told := <-outcome
	return told.closed, told.err
}

func newEntry(t task.Task, way exit, added time.Time) task.QueueEntry {
	entry := task.QueueEntry{
		Step: task.QueueWaiting, Added: added, Attempt: t.Last().Number,
		Target: way.into, Method: way.method, Message: way.message, Confirmation: way.Confirmation,
	}
	// Each project of a linked task has a target of its own.
	if !t.Linked() {
		entry.Target = cmp.Or(entry.Target, t.Workspaces[0].Target)
	}
	return entry
}

// QueueMerges adds ready tasks to the merge queue. A task that is in it keeps its place.
func (s *Service) QueueMerges(ctx context.Context, q api.QueueMerges) ([]api.Task, error) {
	way, err := mergeExit(api.Merge{Method: q.Method, Into: q.Into})
	if err != nil {
		return nil, err
	}
	tasks, err := s.findQueueable(ctx, q.Tasks, way)
	if err != nil {
		return nil, err
	}
	tasks = afterWhatTheyAreBuiltOn(tasks)
	now := time.Now().UTC()
	summaries := make([]api.Task, len(tasks))
	for i, t := range tasks {
		entry := newEntry(t, way, now.Add(time.Duration(i)))
		if refusal := s.LeaveOut(t, tasks); refusal != nil {
			entry.Step = task.QueueFailed
			entry.Detail = refusal.Message
			summaries[i] = s.Ledger.Summarize(t)
			summaries[i].MergeQueue = &entry
			continue
		}
		t, err := s.Ledger.Update(t.ID, func(t *task.Task) error {
			if !t.InMergeQueue().Pending() && t.State.Settled() {
				t.Workspaces[0].MergeQueue = &entry
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		summaries[i] = s.Ledger.Summarize(t)
		s.workMergeQueue(t.Workspaces[0].Project)
	}
	return summaries, nil
}

// findQueueable returns each of the named tasks once, or refuses them all.
func (s *Service) findQueueable(ctx context.Context, prefixes []task.ID, way exit) (tasks []task.Task, err error) {
	for _, prefix := range prefixes {
		t, err := s.Store.FindTask(task.ParseRef(prefix).ID)
		if err == nil && len(t.Held()) > 0 {
			// The user may have put it right by hand. If the look fails, the task stays held.
			_, _ = s.Reviews.Refresh(ctx, t.ID.Whole())
			t, err = s.Store.FindTask(t.ID)
		}
		if err == nil {
			err = t.Allows(task.OpQueueMerge, s.Ledger.Lent(t.ID))
		}
		switch {
		case err != nil:
			return nil, err
		case t.Workspaces[0].Target == "" && way.into == "":
			return nil, task.Refuse(task.CodeNoTarget, "Task %s did not start from a local branch; choose the branch to merge it into.", t.ID)
		case !slices.ContainsFunc(tasks, func(other task.Task) bool { return other.ID == t.ID }):
			tasks = append(tasks, t)
		}
	}
	if tasks == nil {
		return nil, task.Refuse(task.CodeInvalid, "No task was named; choose the ready tasks to merge.")
	}
	return tasks, nil
}

func (s *Service) queuedMerges() ([]task.Task, error) {
	open, err := s.Store.OpenTasks()
	open = slices.DeleteFunc(open, func(t task.Task) bool { return t.InMergeQueue() == nil })
	slices.SortFunc(open, func(a, b task.Task) int { return a.InMergeQueue().Added.Compare(b.InMergeQueue().Added) })
	return open, err
}

// MergeQueue lists the tasks that are in the merge queue or fell out of it, oldest first.
func (s *Service) MergeQueue(context.Context) ([]api.Task, error) {
	queued, err := s.queuedMerges()
	tasks := make([]api.Task, len(queued))
	for i, t := range queued {
		tasks[i] = s.Ledger.Summarize(t)
	}
	return tasks, err
}

// LeaveMergeQueue takes a task out of the merge queue, unless it has landed.
func (s *Service) LeaveMergeQueue(ctx context.Context, ref task.Ref) (api.Task, error) {
	t, release, err := s.Ledger.Claim(ctx, ref)
	if err != nil {
		return api.Task{}, err
	}
	defer release()
	if t.InMergeQueue() == nil {
		return api.Task{}, task.Refuse(task.CodeWrongState, "Task %s (%s) is not in the merge queue.", t.ID, strings.ToLower(t.State.Label()))
	}
	t, err = s.Ledger.Update(t.ID, func(t *task.Task) error {
		t.Workspaces[0].MergeQueue = nil
		return nil
	})
	if err != nil {
		return api.Task{}, err
	}
	return s.Ledger.Summarize(t), nil
}

// AwaitMerge returns a task once the merge queue has nothing more to do with it.
func (s *Service) AwaitMerge(ctx context.Context, ref task.Ref) (api.Task, error) {
	t, err := s.Store.FindRef(ref)
	if err != nil {
		return api.Task{}, err
	}
	err = s.Ledger.Feed.Follow(ctx, t.ID, func() (bool, error) {
		now, err := s.Store.FindTask(t.ID)
		return !now.InMergeQueue().Pending(), err
	})
	if err != nil {
		return api.Task{}, err
	}
	// A task that has landed is claimed until its worktree is cleared away.
	t, release, err := s.Ledger.Claim(ctx, t.ID.Whole())
	if err != nil {
		return api.Task{}, err
	}
	release()
	return s.Ledger.Summarize(t), nil
}

// LeaveOut returns why a step on the chosen tasks passes over t, or nil.
func (s *Service) LeaveOut(t task.Task, chosen []task.Task) *task.Refusal {
	return gate.LeaveOut(t, s.Ledger.Held(t), s.winnerOver(t), chosen)
}
