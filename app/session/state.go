package session

import (
	"maps"
	"strings"
	"sync"
	"time"

	"drover/app/theme"
	"drover/convoy/task"
)

// State is what the window remembers between launches.
type State struct {
	Theme  theme.Theme `json:"theme"`
	Width  float32     `json:"width,omitempty"`
	Height float32     `json:"height,omitempty"`
	// Splits holds the width of each dragged pane, by name.
	Splits map[string]float32 `json:"splits,omitempty"`

	Page string  `json:"page,omitempty"`
	Task task.ID `json:"task,omitempty"`
	// Filter is the project that the task list is narrowed to.
	Filter   task.ProjectID `json:"filter,omitempty"`
	DoneOpen bool           `json:"done_open,omitempty"`
	// UsageDays is the period of the Usage page.
	UsageDays string `json:"usage_days,omitempty"`

	// Project and Agent are the new-task form's last choices, and Options its
	// last choices for each agent.
	Project task.ProjectID                `json:"project,omitempty"`
	Agent   task.AgentID                  `json:"agent,omitempty"`
	Options map[task.AgentID]task.Options `json:"options,omitempty"`

	// SideBySide shows diffs in two columns.
	SideBySide bool `json:"side_by_side,omitempty"`

	// MergeMethod is the one that was last chosen.
	MergeMethod task.Method `json:"merge_method,omitempty"`

	NoNotifications bool `json:"no_notifications,omitempty"`
	// CloseQuits keeps a closed window out of the tray. TrayExplained says that it has gone there before.
	CloseQuits    bool `json:"close_quits,omitempty"`
	TrayExplained bool `json:"tray_explained,omitempty"`

	// Drafts holds text that was typed and not yet sent, by the name of its box.
	Drafts map[string]string `json:"drafts,omitempty"`
}

func (s State) clone() State {
	s.Splits = writable(s.Splits)
	s.Options = writable(s.Options)
	s.Drafts = writable(s.Drafts)
	return s
}

func writable[K comparable, V any](from map[K]V) map[K]V {
	to := make(map[K]V, len(from))
	maps.Copy(to, from)
	return to
}

// Store keeps the state. Save is never called on the UI thread nor twice at
// once, and must replace the old state atomically.
type Store interface {
	Save(State) error
}

// State returns what is remembered. Change it only through [Session.Remember].
func (s *Session) State() State { return s.state }

// Remember changes the state, and saves it within a moment.
func (s *Session) Remember(change func(*State)) {
	change(&s.state)
	s.saver.schedule(s.state.clone())
}

// Draft returns the text that was last typed in the box named key.
func (s *Session) Draft(key string) string { return s.state.Drafts[key] }

// SetDraft remembers typed text. Empty text forgets the key.
func (s *Session) SetDraft(key, text string) {
	if s.Draft(key) == text {
		return
	}
	s.Remember(func(state *State) {
		state.Drafts[key] = text
		if text == "" {
			delete(state.Drafts, key)
		}
	})
}

// TrimDraft takes text that was sent off the start of a draft, and returns whatever was typed since.
func (s *Session) TrimDraft(key, sent string) string {
	rest := strings.TrimPrefix(s.Draft(key), sent)
	s.SetDraft(key, rest)
	return rest
}

// saveDelay is the most typing that a crash can lose. Further changes do not put it off.
const saveDelay = 250 * time.Millisecond

type saver struct {
	store  Store
	failed func(error)

	mu      sync.Mutex
	unsaved *State

	writing sync.Mutex
	failing bool
}

func (s *saver) schedule(state State) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.unsaved == nil {
		time.AfterFunc(saveDelay, s.flush)
	}
	s.unsaved = &state
}

func (s *saver) flush() {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.mu.Lock()
	state := s.unsaved
	s.unsaved = nil
	s.mu.Unlock()
	if state == nil {
		return
	}
	err := s.store.Save(*state)
	if err != nil && !s.failing {
		s.failed(err)
	}
	s.failing = err != nil
}
