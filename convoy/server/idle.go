package server

import (
	"context"
	"sync"
	"time"
)

// activity tracks the requests under way. An open event stream is one.
type activity struct {
	mu   sync.Mutex
	open int
	last time.Time
}

func (a *activity) add(requests int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.open += requests
	a.last = time.Now()
}

// quiet returns how long there has been no request, or 0 during one.
func (a *activity) quiet() time.Duration {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.open > 0 {
		return 0
	}
	return max(time.Since(a.last), 1)
}

func (a *activity) awaitNone(patience time.Duration) {
	for deadline := time.Now().Add(patience); a.quiet() == 0 && time.Now().Before(deadline); {
		time.Sleep(time.Millisecond)
	}
}

func (s *server) exitWhenIdle(ctx context.Context, idle time.Duration) {
	s.clients.add(0)
	ticker := time.NewTicker(idle / 20)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if status, _ := s.engine.Status(ctx); status.Queue.Pending || s.engine.Workspace.Archiving() || s.engine.Rehearsals.Busy() || status.Busy+status.Serving+status.Installing+status.Sessions+status.Schedules > 0 {
			s.clients.add(0)
		} else if s.clients.quiet() >= idle && !s.engine.Webhooks.Owes(ctx) && s.engine.Retire() == nil {
			s.exit()
			return
		}
	}
}
