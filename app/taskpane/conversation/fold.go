package conversation

import (
	"strings"
	"time"

	"drover/convoy/task"
)

// item is one thing that the reader sees: a message with all of its pieces, or
// a tool call in its newest state.
type item struct {
	task.Event
	// id is the number of its first event, and last that of its newest.
	id, last int
	began    time.Time
	pieces   []string
	// delivered is set on a steer that the CLI has taken in.
	delivered bool
}

func (i *item) text() string { return strings.Join(i.pieces, "") }

// repeats reports whether a denial says no more than the line of a tool call does.
func repeats(denial *task.Denial, call *task.Tool) bool {
	return denial != nil && call != nil && call.Status == task.ToolDenied && call.Target == denial.Target
}

// fold gathers events, numbered from first, into items.
func fold(first int, events []task.Event) []*item {
	type key struct {
		attempt int
		kind    task.EventKind
		name    string
	}
	var items []*item
	replaceable := map[key]*item{}
	spoke := map[int]bool{}
	for n, e := range events {
		id := first + n
		k := key{e.Attempt, e.Kind, e.Key}
		switch e.Kind {
		case task.EventText, task.EventThinking:
			spoke[e.Attempt] = spoke[e.Attempt] || e.Kind == task.EventText && strings.TrimSpace(e.Text) != ""
			if len(items) > 0 && e.Key != "" {
				if open := items[len(items)-1]; k == (key{open.Attempt, open.Kind, open.Key}) {
					open.pieces = append(open.pieces, e.Text)
					open.last = id
					continue
				}
			}
		case task.EventTool, task.EventDenial:
			if earlier := replaceable[k]; earlier != nil {
				earlier.Event = e
				earlier.last = id
				continue
			}
			if len(items) > 0 && repeats(e.Denial, items[len(items)-1].Tool) {
				continue
			}
		case task.EventDelivered:
			if steer := replaceable[key{e.Attempt, task.EventSteer, e.Key}]; steer != nil {
				steer.delivered = true
				steer.last = id
			}
			continue
		case task.EventDecision:
			if ask := replaceable[key{e.Attempt, task.EventAsk, e.Key}]; ask != nil {
				ask.Decision = e.Decision
				ask.last = id
				continue
			}
		case task.EventAsk:
			items = append(items, &item{Event: e, id: id, last: id})
			replaceable[k] = items[len(items)-1]
			continue
		case task.EventQuestion, task.EventAnswer:
		case task.EventFinal:
			// The result repeats the last message, if there was one.
			if spoke[e.Attempt] {
				continue
			}
			e.Kind = task.EventText
			e.Key = ""
			spoke[e.Attempt] = true
		case task.EventPrompt, task.EventSteer, task.EventVerdict, task.EventRetry, task.EventNotice, task.EventFailure, task.EventUnknown:
		default:
			continue
		}
		items = append(items, &item{Event: e, id: id, last: id, began: e.At, pieces: []string{e.Text}})
		if e.Key != "" && (e.Kind == task.EventTool || e.Kind == task.EventDenial || e.Kind == task.EventSteer) {
			replaceable[k] = items[len(items)-1]
		}
	}
	return items
}
