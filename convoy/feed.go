package convoy

import (
	"context"
	"sync"
	"time"

	"drover/convoy/api"
	"drover/convoy/task"
)

// updatePause lets the changes of a busy agent gather into one update.
const updatePause = 30 * time.Millisecond

// followPause is shorter, since a verdict waits for it and a step costs little.
const followPause = 5 * time.Millisecond

// feed tells subscribers what has changed, never how: they read the newest
// state when they are ready for it. So a slow one costs the engine nothing.
type feed struct {
	mu          sync.Mutex
	subscribers map[*subscriber]bool
}

type subscriber struct {
	wake    chan struct{}
	pending changes
}

type changes struct {
	tasks                    map[task.ID]bool
	status, agents, projects bool
}

func (f *feed) subscribe() (s *subscriber, cancel func()) {
	s = &subscriber{wake: make(chan struct{}, 1)}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.subscribers == nil {
		f.subscribers = map[*subscriber]bool{}
	}
	f.subscribers[s] = true
	return s, func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		delete(f.subscribers, s)
	}
}

func (f *feed) mark(change func(*changes)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for s := range f.subscribers {
		change(&s.pending)
		s.nudge()
	}
}

func (s *subscriber) nudge() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func (c *changes) addTask(id task.ID) {
	if c.tasks == nil {
		c.tasks = map[task.ID]bool{}
	}
	c.tasks[ownerOf(id)] = true
}

func (f *feed) taskChanged(id task.ID) {
	f.mark(func(c *changes) { c.addTask(id); c.status = true })
}
func (f *feed) outputGrew(id task.ID) { f.mark(func(c *changes) { c.addTask(id) }) }
func (f *feed) statusChanged()        { f.mark(func(c *changes) { c.status = true }) }
func (f *feed) agentsChanged()        { f.mark(func(c *changes) { c.agents = true }) }
func (f *feed) projectsChanged()      { f.mark(func(c *changes) { c.projects = true }) }

// next waits until something has changed.
func (f *feed) next(ctx context.Context, s *subscriber) (changes, error) {
	select {
	case <-ctx.Done():
		return changes{}, context.Cause(ctx)
	case <-s.wake:
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	pending := s.pending
	s.pending = changes{}
	return pending, nil
}

// nextStored waits for a change to what is stored, which more output is not.
func (f *feed) nextStored(ctx context.Context, s *subscriber) error {
	for {
		if changed, err := f.next(ctx, s); err != nil || changed.status {
			return err
		}
	}
}

// follow calls step now and after each change to a task, until it is done.
func (f *feed) follow(ctx context.Context, id task.ID, step func() (done bool, err error)) error {
	s, cancel := f.subscribe()
	defer cancel()
	for changed := true; ; {
		if changed {
			if done, err := step(); done || err != nil {
				return err
			}
			time.Sleep(followPause)
		}
		pending, err := f.next(ctx, s)
		if err != nil {
			// An engine that quits settles its attempts first.
			if done, _ := step(); done {
				return nil
			}
			return err
		}
		changed = pending.tasks[id]
	}
}

// Watch sends the engine's status, and then every change, until ctx ends.
func (e *Engine) Watch(ctx context.Context, send func(api.Update) error) error {
	s, cancel := e.feed.subscribe()
	defer cancel()
	for pending := (changes{status: true}); ; {
		err := e.sendChanges(ctx, pending, send)
		if err != nil {
			return err
		}
		time.Sleep(updatePause)
		if pending, err = e.feed.next(ctx, s); err != nil {
			return err
		}
	}
}

// WatchTasks sends some tasks, and then each stored change to them, until ctx ends.
func (e *Engine) WatchTasks(ctx context.Context, ids []task.ID, send func(api.Update) error) error {
	s, cancel := e.feed.subscribe()
	defer cancel()
	for pending, first := (changes{}), true; ; first = false {
		var wanted changes
		for _, id := range ids {
			// Output alone marks no status.
			if first || pending.status && pending.tasks[id] {
				wanted.addTask(id)
			}
		}
		err := e.sendChanges(ctx, wanted, send)
		if err != nil {
			return err
		}
		time.Sleep(updatePause)
		if pending, err = e.feed.next(ctx, s); err != nil {
			return err
		}
	}
}

func (e *Engine) sendChanges(ctx context.Context, pending changes, send func(api.Update) error) (err error) {
	// Each update is sent unless reading it, or an earlier one, failed.
	emit := func(update api.Update, readErr error) {
		if err == nil {
			if err = readErr; err == nil {
				err = send(update)
			}
		}
	}
	if pending.projects {
		projects, err := e.Projects(ctx)
		emit(api.Update{Kind: api.UpdateProjects, Projects: projects}, err)
	}
	if pending.agents {
		agents, err := e.Agents(ctx)
		emit(api.Update{Kind: api.UpdateAgents, Agents: agents}, err)
	}
	for id := range pending.tasks {
		t, err := e.Task(ctx, id)
		emit(api.Update{Kind: api.UpdateTask, Task: &t.Task}, err)
	}
	if pending.status {
		status, err := e.Status(ctx)
		emit(api.Update{Kind: api.UpdateStatus, Status: &status}, err)
	}
	return err
}
