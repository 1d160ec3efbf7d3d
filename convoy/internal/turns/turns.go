// Package turns knows the turns that are running: how to reach each, and what it is doing.
package turns

import (
	"slices"
	"sync"
	"time"

	"drover/convoy/internal/ledger"
	"drover/convoy/runner"
	"drover/convoy/task"
)

// Service holds the running turns, those of second opinions included.
type Service struct {
	Ledger *ledger.Ledger

	mu      sync.Mutex
	running map[task.Key]*turn
}

type turn struct {
	Progress
	live *runner.Live
}

// Progress is what a turn was last seen to do.
type Progress struct {
	Activity   string
	Retrying   bool
	LastOutput time.Time
}

// Begin registers a turn, until end is called.
func (s *Service) Begin(key task.Key) (end func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running == nil {
		s.running = map[task.Key]*turn{}
	}
	s.running[key] = &turn{}
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.running, key)
	}
}

// with calls use under the lock, if the turn is running.
func (s *Service) with(key task.Key, use func(*turn)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if running := s.running[key]; running != nil {
		use(running)
	}
}

// SetLive records how to reach a turn whose CLI has started.
func (s *Service) SetLive(key task.Key, live *runner.Live) {
	s.with(key, func(t *turn) { t.live = live })
	s.Ledger.Feed.TaskChanged(key.Task)
}

// Live returns the way to reach a task's running turn, or nil.
func (s *Service) Live(id task.ID) (live *runner.Live) {
	s.with(task.Key{Task: id}, func(t *turn) { live = t.live })
	return live
}

// Progress returns what a turn is doing. It is zero for one that has shown nothing.
func (s *Service) Progress(key task.Key) (progress Progress) {
	s.with(key, func(t *turn) { progress = t.Progress })
	return progress
}

// NoteOutput keeps the line that says what a running task is doing.
func (s *Service) NoteOutput(key task.Key, events []task.Event) {
	s.with(key, func(t *turn) {
		t.LastOutput = time.Now()
		for _, event := range slices.Backward(events) {
			if activity := activityOf(event); activity != "" {
				t.Activity = activity
				t.Retrying = event.Kind == task.EventRetry
				break
			}
		}
	})
	s.Ledger.Feed.OutputGrew(key.Task)
}

func activityOf(event task.Event) string {
	switch {
	case event.Kind == task.EventTool && event.Tool.Status == task.ToolRunning:
		return task.OneLine(event.Tool.Summary(), 80)
	case event.Kind == task.EventTool, event.Kind == task.EventThinking:
		return "Thinking"
	case event.Kind == task.EventText:
		return "Writing"
	case event.Kind == task.EventRetry:
		return task.OneLine(event.Text, 80)
	}
	return ""
}
