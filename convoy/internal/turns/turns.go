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

// Service holds the running turns. A second opinion's is under the id of its journal.
type Service struct {
	Ledger *ledger.Ledger

	mu      sync.Mutex
	running map[task.ID]*turn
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
func (s *Service) Begin(id task.ID) (end func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running == nil {
		s.running = map[task.ID]*turn{}
	}
	s.running[id] = &turn{}
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.running, id)
	}
}

// with calls use under the lock, if the turn is running.
func (s *Service) with(id task.ID, use func(*turn)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if running := s.running[id]; running != nil {
		use(running)
	}
}

// SetLive records how to reach a turn whose CLI has started.
func (s *Service) SetLive(id task.ID, live *runner.Live) {
	s.with(id, func(t *turn) { t.live = live })
	s.Ledger.Feed.TaskChanged(id)
}

// Live returns the way to reach a task's running turn, or nil.
func (s *Service) Live(id task.ID) (live *runner.Live) {
	s.with(id, func(t *turn) { live = t.live })
	return live
}

// Progress returns what a turn is doing. It is zero for one that has shown nothing.
func (s *Service) Progress(id task.ID) (progress Progress) {
	s.with(id, func(t *turn) { progress = t.Progress })
	return progress
}

// NoteOutput keeps the line that says what a running task is doing.
func (s *Service) NoteOutput(id task.ID, events []task.Event) {
	s.with(id, func(t *turn) {
		t.LastOutput = time.Now()
		for _, event := range slices.Backward(events) {
			if activity := activityOf(event); activity != "" {
				t.Activity = activity
				t.Retrying = event.Kind == task.EventRetry
				break
			}
		}
	})
	s.Ledger.Feed.OutputGrew(id)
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
