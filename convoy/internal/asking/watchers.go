package asking

import (
	"cmp"
	"context"
	"maps"
	"sync"
	"time"

	"drover/convoy/task"
	"drover/store"
)

// watchers counts the clients that show permission requests to a person, by
// task. The empty id stands for every task.
type watchers struct {
	mu      sync.Mutex
	clients map[task.ID]int
}

func (a *watchers) add(ids []task.ID, clients int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.clients == nil {
		a.clients = map[task.ID]int{}
	}
	for _, id := range ids {
		a.clients[id] += clients
		if a.clients[id] == 0 {
			delete(a.clients, id)
		}
	}
}

func (a *watchers) sees(id task.ID) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.clients[""]+a.clients[id] > 0
}

// Attend says that a person can answer for some tasks or, given none, for all, until leave is called.
func (s *Service) Attend(ids ...task.ID) (leave func()) {
	if len(ids) == 0 {
		ids = []task.ID{""}
	}
	s.watchers.add(ids, 1)
	s.extendDeadlines()
	return func() { s.watchers.add(ids, -1) }
}

// extendDeadlines gives open petitions the wait that now applies, if that is longer.
func (s *Service) extendDeadlines() {
	waits, err := s.Waits()
	if err != nil {
		return
	}
	s.mu.Lock()
	open := maps.Clone(s.open)
	s.mu.Unlock()
	for id, d := range open {
		// If this fails, the earlier deadline stands.
		_, _ = d.change(func(t *task.Task) error {
			err := errUnchanged
			for i, p := range t.Petitions {
				if deadline := p.Asked.Add(waitFor(t, waits, s.watchers.sees(id))); p.Open() && deadline.After(p.Deadline) {
					t.Petitions[i].Deadline = deadline
					err = nil
				}
			}
			return err
		})
	}
}

// autopilotWait is the longest that a task on autopilot waits for anybody. An answer that comes later continues it.
const autopilotWait = time.Minute

// waitFor returns how long a question or a request of a task waits.
func waitFor(t *task.Task, waits task.Waits, attended bool) time.Duration {
	if t.Autopilot.On() {
		return min(waits.For(attended), autopilotWait)
	}
	return waits.For(attended)
}

// Waits returns how long permission requests wait.
func (s *Service) Waits() (task.Waits, error) {
	settings, err := s.Store.Settings()
	return *cmp.Or(settings.Waits, new(task.DefaultWaits())), err
}

// SetWaits changes them. It takes no time from a request that is open.
func (s *Service) SetWaits(_ context.Context, waits task.Waits) (task.Waits, error) {
	if err := waits.Check(); err != nil {
		return waits, err
	}
	defer s.extendDeadlines()
	return waits, s.Store.UpdateSettings(func(settings *store.Settings) error {
		settings.Waits = &waits
		return nil
	})
}
