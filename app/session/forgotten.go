package session

import (
	"maps"
	"strings"

	"drover/convoy/task"
)

// OnForgotten calls f for each task that is erased.
func (s *Session) OnForgotten(f func(task.ID)) { s.onForgotten = append(s.onForgotten, f) }

// forget also drops what was typed for the task. The names of those boxes have its id after a slash.
func (s *Session) forget(id task.ID) {
	for _, listener := range s.onForgotten {
		listener(id)
	}
	s.Remember(func(state *State) {
		maps.DeleteFunc(state.Drafts, func(key, _ string) bool { return strings.Contains(key, "/"+string(id)) })
	})
}
