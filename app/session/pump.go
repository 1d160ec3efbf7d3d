package session

import (
	"errors"
	"sync"
	"time"

	"drover/convoy/api"
	"drover/convoy/task"
)

const (
	frame      = 16 * time.Millisecond
	firstRetry = 100 * time.Millisecond
	lastRetry  = 8 * time.Second
	// steady is how long a connection must last for its loss to be no crash loop.
	steady = time.Second
)

// Start connects in the background, and again whenever the engine is lost.
func (s *Session) Start() {
	go func() {
		for wait := firstRetry; ; wait = min(2*wait, lastRetry) {
			began := time.Now()
			err := s.follow()
			s.onUI(func() {
				s.client = nil
				s.problem = err
				s.onConnection.call()
			})
			if errors.Is(err, api.ErrDisconnected) && time.Since(began) > steady {
				wait = firstRetry
			}
			later := time.After(wait)
			if s.leaving.Load() {
				later = nil
			}
			select {
			case <-s.ctx.Done():
				return
			case <-s.retry:
			case <-later:
			}
		}
	}()
}

// ExpectQuit stops reconnecting until [Session.Retry], so that an engine that
// was told to quit is not started again.
func (s *Session) ExpectQuit() {
	s.leaving.Store(true)
	select {
	case <-s.retry:
	default:
	}
}

// Retry cuts short the wait before the next try to connect.
func (s *Session) Retry() {
	s.leaving.Store(false)
	select {
	case s.retry <- struct{}{}:
	default:
	}
}

// follow connects, and passes updates on until the connection ends.
func (s *Session) follow() error {
	client, err := s.config.Connect(s.ctx)
	if err != nil {
		return err
	}
	defer client.Close()
	if !s.askedForChecks {
		// An engine can outlive many windows, so its results may be days old.
		// Tasks are worth showing without new ones.
		s.askedForChecks = client.CheckAgents(s.ctx) == nil
	}
	updates, err := client.Attend(s.ctx)
	if err != nil {
		return err
	}
	defer updates.Close()
	status, err := client.Status(s.ctx)
	if err != nil {
		return err
	}
	agents, err := client.Agents(s.ctx)
	if err != nil {
		return err
	}
	projects, err := client.Projects(s.ctx)
	if err != nil {
		return err
	}
	s.onUI(func() {
		s.client = client
		s.problem = nil
		s.reached = true
		s.status = status
		s.agents = agents
		s.projects = projects
		for _, l := range s.connectListeners() {
			l.call()
		}
	})

	inbox := &inbox{arrived: make(chan struct{}, 1)}
	ended := make(chan error, 1)
	go func() { ended <- inbox.fill(updates) }()
	clock := time.NewTicker(time.Second)
	defer clock.Stop()
	for {
		select {
		case <-inbox.arrived:
			s.deliver(inbox)
			time.Sleep(frame)
		case <-clock.C:
			s.onUI(s.tick)
		case err := <-ended:
			s.deliver(inbox)
			return err
		}
	}
}

func (s *Session) tick() {
	if s.status.Busy > 0 {
		s.onClock.call()
	}
}

// deliver waits for the UI thread, so that a busy one gets fewer updates
// instead of a growing queue.
func (s *Session) deliver(inbox *inbox) {
	done := make(chan struct{})
	s.onUI(func() {
		defer close(done)
		for _, update := range inbox.take() {
			s.apply(update)
		}
	})
	select {
	case <-done:
	case <-s.ctx.Done():
	}
}

func (s *Session) apply(update api.Update) {
	switch update.Kind {
	case api.UpdateStatus:
		s.status = *update.Status
		s.onStatus.call()
	case api.UpdateAgents:
		s.agents = update.Agents
		s.onAgents.call()
	case api.UpdateProjects:
		s.projects = update.Projects
		s.onProjects.call()
	case api.UpdateTask:
		for _, listener := range s.onTask {
			listener(*update.Task)
		}
	case api.UpdateForgotten:
		s.forget(update.Forgotten)
	}
}

// inbox keeps the newest update about each thing, in order of first arrival.
type inbox struct {
	arrived chan struct{}

	mu      sync.Mutex
	updates []api.Update
	place   map[subject]int
}

type subject struct {
	kind api.UpdateKind
	task task.ID
}

func (b *inbox) fill(from *api.Updates) error {
	for {
		update, err := from.Next()
		if err != nil {
			return err
		}
		b.put(update)
		select {
		case b.arrived <- struct{}{}:
		default:
		}
	}
}

func (b *inbox) put(update api.Update) {
	about := subject{kind: update.Kind, task: update.Forgotten}
	if update.Task != nil {
		about.task = update.Task.ID
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if i, ok := b.place[about]; ok {
		b.updates[i] = update
		return
	}
	if b.place == nil {
		b.place = map[subject]int{}
	}
	b.place[about] = len(b.updates)
	b.updates = append(b.updates, update)
}

func (b *inbox) take() []api.Update {
	b.mu.Lock()
	defer b.mu.Unlock()
	updates := b.updates
	b.updates = nil
	b.place = nil
	return updates
}
