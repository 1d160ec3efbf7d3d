package convoy

import (
	"context"
	"sync"

	"drover/convoy/api"
	"drover/convoy/task"
)

// lander is the engine's background work towards landing.
type lander struct {
	ctx  context.Context
	stop context.CancelFunc
	work sync.WaitGroup
	// merging holds the projects whose merge queue is being worked. Engine.mu guards it.
	merging map[task.ProjectID]bool

	mu       sync.Mutex
	outlooks map[task.ID]outlook
	trials   map[task.ID]runningTrial
	callers  map[task.ID]mergeCaller
}

func (e *Engine) startLanding() error {
	l := &e.lander
	l.ctx, l.stop = context.WithCancel(context.Background())
	l.merging = map[task.ProjectID]bool{}
	l.mu.Lock()
	l.trials = map[task.ID]runningTrial{}
	l.callers = map[task.ID]mergeCaller{}
	l.mu.Unlock()
	queued, err := e.queuedMerges()
	if err != nil {
		return err
	}
	l.work.Go(e.watchOutlooks)
	l.work.Go(e.watchPullRequests)
	for _, t := range queued {
		if t.InMergeQueue().Pending() {
			e.workMergeQueue(t.Workspaces[0].Project)
		}
	}
	return nil
}

// end lets a merge that is landing finish. The next engine takes up the rest.
func (l *lander) end() {
	l.stop()
	l.work.Wait()
}

func (e *Engine) landingOf(t task.Task) api.Landing {
	w := t.Workspace()
	landing := api.Landing{MergedBy: w.MergedBy, MergeQueue: t.InMergeQueue(), Pushed: w.Pushed, PullRequest: w.PullRequest}
	landing.Unpushed = w.Pushed != nil && w.Pushed.Checkpoint != w.Checkpoint
	landing.Held = t.Held()
	e.lander.mu.Lock()
	defer e.lander.mu.Unlock()
	landing.Rechecking = e.lander.trials[t.ID].why
	if o, known := e.lander.outlooks[t.Ref()]; known && t.State.Settled() && o.checkpoint == w.Checkpoint {
		landing.Outlook = &o.Outlook
	}
	return landing
}

// openParts returns every open task, once for each of its workspaces.
func (e *Engine) openParts() (parts []task.Task) {
	open, _ := e.store.OpenTasks() // A store that fails is reported by whatever the user does next.
	for _, t := range open {
		parts = append(parts, t.Parts()...)
	}
	return parts
}
