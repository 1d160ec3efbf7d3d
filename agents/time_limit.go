package agents

import (
	"sync"
	"time"
)

// timeLimit is a timer that stands still while anything holds it.
type timeLimit struct {
	timer *time.Timer

	mu    sync.Mutex
	holds int
	left  time.Duration
	since time.Time
}

func newTimeLimit(d time.Duration) *timeLimit {
	return &timeLimit{timer: time.NewTimer(d), left: d, since: time.Now()}
}

func (t *timeLimit) hold() (release func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.holds++
	if t.holds == 1 {
		t.timer.Stop()
		t.left -= time.Since(t.since)
	}
	return sync.OnceFunc(func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.holds--
		if t.holds == 0 {
			t.since = time.Now()
			t.timer.Reset(t.left)
		}
	})
}
