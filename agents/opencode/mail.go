package opencode

import (
	"cmp"
	"slices"
	"strings"

	"drover/agents"
	"drover/convoy/task"
)

// mail is a line for plugin.js.
type mail struct {
	Decision *task.Decision `json:"decision,omitempty"`
	Steer    *task.Steer    `json:"steer,omitempty"`
}

func (d *decoder) ask(e event, out *agents.Output) {
	r := e.Request
	if r.ID == "" {
		out.Fault("a request for permission has no id")
		return
	}
	target := cmp.Or(r.Command, strings.Join(r.Patterns, "\n"))
	switch {
	case r.Permission == "external_directory":
		target = cmp.Or(r.FilePath, target)
	case operations[r.Permission] == "":
		// An MCP tool's only pattern is a star.
		target = cmp.Or(agents.Argument(r.Input, ""), target)
	}
	d.requests[r.Tool] = r.ID
	request := task.Request{Operation: cmp.Or(operations[r.Permission], task.OpOther), Permission: r.Permission, Target: target}
	if request.Operation == task.OpRun && r.Command != "" {
		request.Shell = agents.SystemShell()
		request.Folder = d.turn.RequestFolder(agents.Optional(r.Input, "workdir"))
		request.Reason = agents.Optional(r.Input, "description")
	}
	out.Ask(r.ID, request)
}

// Decide answers a request for permission.
func (d *decoder) Decide(decision task.Decision, out *agents.Output) {
	out.Post(mail{Decision: &decision})
}

// Steer adds a message to the conversation, for the next model call.
func (d *decoder) Steer(message task.Steer, out *agents.Output) bool {
	answered := d.reason == "stop" && len(d.steers) == 0
	if answered || d.failed || !d.plugged && len(d.seen) > 0 {
		return false
	}
	d.steers = append(d.steers, message.ID)
	out.Post(mail{Steer: &message})
	return true
}

func (d *decoder) delivered(e event, out *agents.Output) {
	if at := slices.Index(d.steers, e.Steer); at >= 0 {
		d.steers = slices.Delete(d.steers, at, at+1)
		out.Delivered(e.Steer)
	}
}
