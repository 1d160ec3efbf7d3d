// Package touched tells which changes to the user's checkout and stash were an
// agent's doing. It reads that from the agent's tool calls, since the user may
// be at work in the checkout at the same time.
package touched

import (
	"time"

	"drover/convoy/lazy"
	"drover/convoy/task"
)

const (
	// startSlack allows for a CLI that announces a call a little after it has begun it.
	startSlack = 250 * time.Millisecond
	// endSlack allows for the journal's times, which are rounded down.
	endSlack = 20 * time.Millisecond
)

// Calls collects the tool calls of one turn that can change files. The zero value is ready.
type Calls struct {
	all     []*call
	running map[string]*call
	// Began is the time of the turn's first event, and latest that of its newest.
	Began, latest time.Time
}

type call struct {
	// Tool is kept without its output.
	task.Tool
	from, until time.Time
	// dropped are the stash entries that the output says were dropped.
	dropped []string
}

// droppedStash matches "Dropped refs/stash@{0} (COMMIT)", in any language.
var droppedStash = lazy.Regexp(`stash@\{\d+\}[^\n(]{0,40}\(([0-9a-f]{40,64})\)`)

// Add takes a turn's events, in order.
func (c *Calls) Add(events []task.Event) {
	for _, event := range events {
		if c.Began.IsZero() {
			c.Began = event.At
			c.latest = event.At
			c.running = map[string]*call{}
		}
		if event.Tool != nil && event.Kind == task.EventTool && (event.Tool.Operation == task.OpEdit || event.Tool.Operation == task.OpRun) {
			c.addCall(event)
		}
		c.latest = event.At
	}
}

func (c *Calls) addCall(event task.Event) {
	running := event.Tool.Status == task.ToolRunning
	current := c.running[event.Key]
	if current == nil {
		current = &call{from: event.At.Add(-startSlack)}
		if !running {
			// A call that is reported only at its end began some time after the event before it.
			current.from = c.latest.Add(-startSlack)
		}
		c.all = append(c.all, current)
	}
	current.Tool = *event.Tool
	current.Output = ""
	if running {
		c.running[event.Key] = current
		return
	}
	delete(c.running, event.Key)
	current.until = event.At.Add(endSlack)
	for _, match := range droppedStash().FindAllStringSubmatch(event.Tool.Output, -1) {
		current.dropped = append(current.dropped, match[1])
	}
}
