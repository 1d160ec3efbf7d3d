package agents

import (
	"slices"

	"drover/convoy/task"
)

// requests follows the permission requests of one turn.
type requests struct {
	open []task.Event
	// declined holds the keys of those that the user chose to deny, or that were
	// redirected. They are the only denials that do not count.
	declined map[string]bool
	// own holds the keys of those that came by [Live.Ask], which the decoder never saw.
	own map[string]bool
}

func newRequests() requests { return requests{declined: map[string]bool{}, own: map[string]bool{}} }

// ask opens a request. A key that is used again means the newer request alone,
// so that no answer to the older one can stand for it.
func (r *requests) ask(e task.Event) {
	r.close(e.Key)
	delete(r.declined, e.Key)
	r.open = append(r.open, e)
}

func (r *requests) close(key string) (ask task.Event, wasOpen bool) {
	at := slices.IndexFunc(r.open, func(e task.Event) bool { return e.Key == key })
	if at < 0 {
		return ask, false
	}
	ask = r.open[at]
	r.open = slices.Delete(r.open, at, at+1)
	return ask, true
}

// decide closes an open request, and returns the events that say how.
func (r *requests) decide(d task.Decision) (events []task.Event, wasOpen bool) {
	ask, wasOpen := r.close(d.Key)
	if !wasOpen {
		return nil, false
	}
	events = []task.Event{{Kind: task.EventDecision, Key: d.Key, Request: ask.Request, Decision: &d}}
	switch {
	case d.Allow:
	case d.Deliberate() && d.Key != "":
		r.declined[d.Key] = true
	default:
		events = append(events, denialOf(ask))
	}
	return events, true
}

// unanswered turns the requests that are still open into denials.
func (r *requests) unanswered() []task.Event {
	var denials []task.Event
	for _, ask := range r.open {
		denials = append(denials, denialOf(ask))
	}
	return denials
}

func denialOf(ask task.Event) task.Event {
	var out Output
	out.Deny(ask.Key, ask.Request.Denial())
	return out.Events[0]
}
