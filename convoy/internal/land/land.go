package land

import (
	"context"
	"maps"
	"slices"
	"sync"

	"drover/convoy/api"
	"drover/convoy/task"
)

// background is the work that goes on between commands: merge queues, outlooks and fetches.
type background struct {
	ctx  context.Context
	stop context.CancelFunc
	work sync.WaitGroup

	mu sync.Mutex
	// merging holds the projects whose merge queue is being worked. True says that it has grown since it was read.
	merging  map[task.ProjectID]bool
	outlooks map[task.Ref]outlook
	callers  map[task.ID]mergeCaller
	fetches  map[targetKey]backgroundFetch
}

// Start begins to watch the open tasks, and takes up the merges that an earlier engine left.
func (s *Service) Start() error {
	b := &s.state
	b.mu.Lock()
	b.ctx, b.stop = context.WithCancel(context.Background())
	b.fetches = map[targetKey]backgroundFetch{}
	b.merging = map[task.ProjectID]bool{}
	b.callers = map[task.ID]mergeCaller{}
	b.mu.Unlock()
	queued, err := s.queuedMerges()
	if err != nil {
		return err
	}
	b.work.Go(s.watchOutlooks)
	b.work.Go(s.watchPullRequests)
	for _, t := range queued {
		if t.InMergeQueue().Pending() {
			s.workMergeQueue(t.Workspaces[0].Project)
		}
	}
	return nil
}

// Stop lets a merge that is landing finish. The next engine takes up the rest.
func (s *Service) Stop() {
	// Under the lock, so that no worker starts once the wait has begun.
	s.state.mu.Lock()
	s.state.stop()
	s.state.mu.Unlock()
	s.state.work.Wait()
}

// Merging reports whether any merge queue is being worked.
func (s *Service) Merging() bool {
	s.state.mu.Lock()
	defer s.state.mu.Unlock()
	return len(s.state.merging) > 0
}

// Describe returns the part of a task's summary that tells of its way to the target.
func (s *Service) Describe(t task.Task) api.Landing {
	w := t.Workspace()
	landing := api.Landing{MergedBy: w.MergedBy, MergeQueue: t.InMergeQueue(), Pushed: w.Pushed, PullRequest: w.PullRequest}
	landing.Unpushed = w.Pushed != nil && w.Pushed.Checkpoint != w.Checkpoint
	if t.State == task.Merged {
		landing.HookReport = t.Workspaces[0].HookReport
	}
	landing.Held = s.Ledger.Held(t)
	landing.LostTo = s.winnerOver(t)
	landing.Rechecking = s.Checks.TrialOf(t.ID).Why
	landing.Outlook = s.outlookOf(t)
	return landing
}

// outlookOf returns nil until the task's newest checkpoint has been looked at.
func (s *Service) outlookOf(t task.Task) *task.Outlook {
	s.state.mu.Lock()
	o, known := s.state.outlooks[t.Ref()]
	s.state.mu.Unlock()
	if !known || !t.State.Settled() || o.checkpoint != t.Workspace().Checkpoint {
		return nil
	}
	if t.Autopilot.On() && t.Rehearsal.Passed() {
		// The rehearsal has settled those.
		o.Clashes = nil
	}
	if len(o.Conflicts) > 0 {
		o.LandsAfter = s.landsAfter(t)
	}
	if under := s.openUnder(t); len(under) > 0 && o.Landed == "" {
		o.LandsAfter = slices.Sorted(maps.Keys(under))
	}
	if len(o.LandsAfter) > 0 {
		o.Conflicts = nil
	}
	return &o.Outlook
}
