package convoy

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"drover/convoy/task"
	"drover/store"
)

// audience counts the clients that show permission requests to a person, by
// task. The empty id stands for every task.
type audience struct {
	mu      sync.Mutex
	clients map[task.ID]int
}

func (a *audience) add(ids []task.ID, clients int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.clients == nil {
		a.clients = map[task.ID]int{}
	}
	for _, id := range ids {
		if a.clients[id] += clients; a.clients[id] == 0 {
			delete(a.clients, id)
		}
	}
}

func (a *audience) sees(id task.ID) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.clients[""]+a.clients[id] > 0
}

// Attend says that a person can answer for some tasks or, given none, for all, until leave is called.
func (e *Engine) Attend(ids ...task.ID) (leave func()) {
	if len(ids) == 0 {
		ids = []task.ID{""}
	}
	e.audience.add(ids, 1)
	e.extendDeadlines()
	return func() { e.audience.add(ids, -1) }
}

// extendDeadlines gives open petitions the wait that now applies, if that is longer.
func (e *Engine) extendDeadlines() {
	waits, err := e.Waits()
	if err != nil {
		return
	}
	e.mu.Lock()
	ids := slices.Collect(maps.Keys(e.runs))
	e.mu.Unlock()
	for _, id := range ids {
		d := e.deskOf(id)
		if d == nil {
			continue
		}
		// If this fails, the earlier deadline stands.
		_, _ = d.change(func(t *task.Task) error {
			err := errUnchanged
			for i, p := range t.Petitions {
				if deadline := p.Asked.Add(waits.For(e.audience.sees(id))); p.Open() && deadline.After(p.Deadline) {
					t.Petitions[i].Deadline, err = deadline, nil
				}
			}
			return err
		})
	}
}

// Waits returns how long permission requests wait.
func (e *Engine) Waits() (task.Waits, error) {
	settings, err := e.store.Settings()
	return *cmp.Or(settings.Waits, new(task.DefaultWaits())), err
}

// SetWaits changes them. It takes no time from a request that is open.
func (e *Engine) SetWaits(_ context.Context, waits task.Waits) (task.Waits, error) {
	if err := waits.Check(); err != nil {
		return waits, err
	}
	defer e.extendDeadlines()
	return waits, e.store.UpdateSettings(func(s *store.Settings) error {
		s.Waits = &waits
		return nil
	})
}
