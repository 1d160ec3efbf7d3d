package ledger

import (
	"context"
	"sync"
	"time"

	"drover/convoy/task"
)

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
	pending Changes
}

type Changes struct {
	Tasks                    map[task.ID]bool
	Status, Agents, Projects bool
}

func (f *feed) Subscribe() (s *subscriber, cancel func()) {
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

func (f *feed) mark(change func(*Changes)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for s := range f.subscribers {
		change(&s.pending)
		s.Nudge()
	}
}

func (s *subscriber) Nudge() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func (c *Changes) AddTask(id task.ID) {
	if c.Tasks == nil {
		c.Tasks = map[task.ID]bool{}
	}
	c.Tasks[id] = true
}

func (f *feed) TaskChanged(id task.ID) {
	f.mark(func(c *Changes) { c.AddTask(id); c.Status = true })
}

func (f *feed) OutputGrew(id task.ID) { f.mark(func(c *Changes) { c.AddTask(id) }) }

func (f *feed) StatusChanged() { f.mark(func(c *Changes) { c.Status = true }) }

func (f *feed) AgentsChanged() { f.mark(func(c *Changes) { c.Agents = true }) }

func (f *feed) ProjectsChanged() { f.mark(func(c *Changes) { c.Projects = true }) }

// Next waits until something has changed.
func (f *feed) Next(ctx context.Context, s *subscriber) (Changes, error) {
	select {
	case <-ctx.Done():
		return Changes{}, context.Cause(ctx)
	case <-s.wake:
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	pending := s.pending
	s.pending = Changes{}
	return pending, nil
}

// NextStored waits for a change to what is stored, which more output is not.
func (f *feed) NextStored(ctx context.Context, s *subscriber) error {
	for {
		if changed, err := f.Next(ctx, s); err != nil || changed.Status {
			return err
		}
	}
}

// Follow calls step now and after each change to a task, until it is done.
func (f *feed) Follow(ctx context.Context, id task.ID, step func() (done bool, err error)) error {
	s, cancel := f.Subscribe()
	defer cancel()
	for changed := true; ; {
		if changed {
			if done, err := step(); done || err != nil {
				return err
			}
			time.Sleep(followPause)
		}
		pending, err := f.Next(ctx, s)
		if err != nil {
			// An engine that quits settles its attempts first.
			if done, _ := step(); done {
				return nil
			}
			return err
		}
		changed = pending.Tasks[id]
	}
}

// UpdatePause lets the changes of a busy agent gather into one update.
const UpdatePause = 30 * time.Millisecond
