package asking

import (
	"slices"
	"strings"
	"time"

	"drover/convoy/internal/ledger"
	"drover/convoy/runner"
	"drover/convoy/task"
)

// history is what a turn has asked and been told before this engine could reach it.
// An adopted turn shows all its events again, and the task's record has most of them already.
type history []task.Event

// with adds an event. A request that has been settled needs no more than how it was.
func (h history) with(event task.Event) history {
	if event.Key == "" || !slices.Contains([]task.EventKind{task.EventAsk, task.EventDecision, task.EventDenial}, event.Kind) {
		return h
	}
	h = slices.DeleteFunc(h, func(earlier task.Event) bool {
		return earlier.Key == event.Key && (earlier.Kind == task.EventAsk || event.Kind == task.EventAsk)
	})
	return append(h, event)
}

func (d *OpenRequests) show(events []task.Event) {
	for _, event := range events {
		if d.live == nil {
			d.history = d.history.with(event)
		} else {
			d.noteEvent(event)
		}
	}
}

// begin brings the task's record in line with the turn's history.
func (d *OpenRequests) begin(live *runner.Live) {
	d.live = live
	close(d.began)
	t, err := d.change(restartWaits)
	if err != nil {
		ledger.Log(d.id).Error("its permission requests could not be renewed", "error", err)
	}
	for _, event := range d.history {
		isAsk := event.Kind == task.EventAsk
		stored := event.Request != nil && slices.ContainsFunc(t.Petitions, func(p task.Petition) bool {
			return p.Awaited() && p.Key == event.Key && p.Request == *event.Request
		})
		if strings.HasPrefix(event.Key, toolRequestPrefix) && (isAsk || stored) {
			d.restoreToolRequest(event.Key, *event.Request)
		}
		if !isAsk || !stored {
			d.noteEvent(event)
		}
	}
	d.history = nil
	go d.keepClocks()
	d.refresh()
}

// restartWaits gives open petitions their whole wait again, because nobody could answer while no engine ran.
func restartWaits(t *task.Task) error {
	err := errUnchanged
	for i := range t.Petitions {
		if p := &t.Petitions[i]; p.Open() {
			wait := p.Deadline.Sub(p.Asked)
			p.Asked = time.Now().UTC()
			p.Deadline = p.Asked.Add(wait)
			err = nil
		}
	}
	return err
}

// restoreToolRequest lets the agent's repeated call go on waiting, instead of asking again.
func (d *OpenRequests) restoreToolRequest(key string, r task.Request) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.toolRequests = append(d.toolRequests, &toolRequest{key: key, request: r, outcome: make(chan task.Decision, 1)})
}
