package session

import (
	"fmt"
	"time"

	"drover/convoy/api"
	"drover/convoy/task"
)

// AgentName returns the name to show for an agent.
func (s *Session) AgentName(id task.AgentID) string { return s.Agent(id).Name }

// AgentCaution returns an agent's caveat in the few words that fit a list, or nothing if it has none.
func (s *Session) AgentCaution(id task.AgentID) string {
	if s.Agent(id).Caveat == "" {
		return ""
	}
	return "May hide a cut-off answer"
}

// Since returns the time since t as 4:12 or 1:04:12.
func (s *Session) Since(t time.Time) string {
	seconds := max(0, int(s.Now().Sub(t).Seconds()))
	if seconds < 3600 {
		return fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
	}
	return fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
}

// longSilence is how long a running agent may print nothing before the window says so.
const longSilence = time.Minute

// Silence returns how long a running agent has printed nothing, or "" if that is not long.
func (s *Session) Silence(t api.Task) string {
	heard := t.LastOutput
	if heard.Before(t.Started) {
		heard = t.Started
	}
	if t.State != task.Running || heard.IsZero() || s.Now().Sub(heard) < longSilence {
		return ""
	}
	return s.Since(heard)
}

// RealAgent returns the first available agent that is not scripted.
func (s *Session) RealAgent() (task.AgentID, bool) {
	for _, agent := range s.agents {
		if agent.Status == task.AgentAvailable && !agent.Scripted {
			return agent.ID, true
		}
	}
	return "", false
}
