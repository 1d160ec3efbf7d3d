package pi

import (
	"cmp"
	"encoding/json"

	"drover/agents"
	"drover/convoy/task"
)

// call is a tool call under way.
type call struct {
	task.Tool
	// challenged says that an extension asked about the call, or blocked it.
	challenged bool
	// exact is the whole of what the call would do, and denial the key of the request that refused it.
	exact, denial string
}

var operations = map[string]task.Operation{
	"read": task.OpRead, "edit": task.OpEdit, "write": task.OpEdit, "bash": task.OpRun, "powershell": task.OpRun,
	"grep": task.OpSearch, "find": task.OpSearch, "ls": task.OpSearch,
}

// subjects names the argument that says what an operation acts on.
var subjects = map[task.Operation]string{task.OpRun: "command", task.OpRead: "path", task.OpEdit: "path"}

func (d *decoder) startCall(event toolEvent, out *agents.Output) {
	var args struct{ Command, Pattern, Path string }
	// The model wrote these, so they may have any shape.
	_ = json.Unmarshal(event.Args, &args)
	tool := task.Tool{
		Name: event.Name, Operation: cmp.Or(operations[event.Name], task.OpOther), Status: task.ToolRunning,
		Target: cmp.Or(args.Command, args.Pattern, d.turn.Relative(args.Path)),
	}
	exact := agents.Argument(event.Args, subjects[tool.Operation])
	if subjects[tool.Operation] == "path" {
		exact = d.turn.Relative(exact)
	}
	d.calls[event.ID] = &call{Tool: tool, exact: exact}
	d.latestCall = event.ID
	out.Tool(event.ID, tool)
}

func (d *decoder) endCall(event toolEvent, out *agents.Output) {
	c := d.calls[event.ID]
	if c == nil {
		out.Fault("a tool call ends that never started")
		return
	}
	delete(d.calls, event.ID)
	c.Output = event.Result.Content.text()
	// Pi has no code for a refusal: isError is also a command's failure.
	switch {
	case !event.IsError:
		c.Status = task.ToolDone
	case c.challenged || c.withheld(d.turn.Mode):
		c.Status = task.ToolDenied
		out.Deny(cmp.Or(c.denial, event.ID), task.Denial{Operation: c.refusable(), Permission: c.Name, Target: c.Target})
	default:
		c.Status = task.ToolFailed
	}
	out.Tool(event.ID, c.Tool)
}

// refusable is the operation as a refusal names it. The mode edit would not cure one, so must not be offered.
func (c *call) refusable() task.Operation {
	if c.Operation == task.OpEdit {
		return task.OpOther
	}
	return c.Operation
}

// withheld reports a call to a standard tool that was switched off. The search
// tools are off unless asked for, and any other name is the model's invention.
func (c *call) withheld(mode task.Mode) bool {
	return c.Output == "Tool "+c.Name+" not found" && c.Operation != task.OpOther && (c.Operation != task.OpSearch || mode.Restricted())
}
