package agents

import (
	"encoding/json"
	"time"

	"drover/convoy/task"
)

// Live reaches a turn from outside while it runs. Its methods are safe for
// concurrent use, but only Hold may be called from [Job.Show].
type Live struct{ s *supervisor }

// Decide answers a request. It reports false if the turn has none open under that key.
func (l Live) Decide(d task.Decision) bool {
	taken := l.inject(task.StreamDecision, d)
	if taken {
		l.s.hosts.decide(d)
	}
	return taken
}

// Ask opens a request that did not come from the CLI's output, and that counts as one that did.
func (l Live) Ask(key string, r task.Request) bool {
	return l.inject(task.StreamAsk, task.Event{Kind: task.EventAsk, Key: key, Request: &r})
}

// Steer sends a message. It reports false if nothing was sent, because the CLI
// has no such channel or the turn is over. Only [task.EventDelivered] proves that it arrived.
func (l Live) Steer(m task.Steer) bool { return l.inject(task.StreamSteer, m) }

// Steers reports whether the CLI has a channel for [Live.Steer].
func (l Live) Steers() bool { return l.s.steers }

func (l Live) inject(stream task.Stream, value any) bool {
	s := l.s
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	data, err := json.Marshal(value)
	// Masked for the judge too, which must see what a replay will.
	data = s.secrets.Mask(data)
	if err != nil || s.ended || s.refused.Halt != "" || !s.record(task.Record{Stream: stream, At: now, Data: data}) {
		return false
	}
	out, taken := s.judge.inject(stream, data)
	s.act(out, now)
	return taken
}

// Show adds events that decide nothing to the conversation.
func (l Live) Show(events ...task.Event) {
	for _, event := range events {
		l.inject(task.StreamShown, event)
	}
}

// Hold stops the turn's time limit until release is called. Holds may overlap.
func (l Live) Hold() (release func()) { return l.s.limit.hold() }
