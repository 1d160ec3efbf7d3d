package acp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"drover/agents"
	"drover/convoy/task"
)

var operations = map[sdk.ToolKind]task.Operation{
	sdk.ToolKindRead: task.OpRead, sdk.ToolKindSearch: task.OpSearch, sdk.ToolKindExecute: task.OpRun, sdk.ToolKindFetch: task.OpFetch,
	sdk.ToolKindEdit: task.OpEdit, sdk.ToolKindDelete: task.OpEdit, sdk.ToolKindMove: task.OpEdit,
}

// call is what the updates so far have said of one tool call.
type call struct {
	kind                         sdk.ToolKind
	name, title, command, output string
	// input is the arguments, as JSON.
	input string
	// server and mcpTool are known of an MCP call that asked for permission.
	server, mcpTool string
	// denial is the key under which a refusal is reported, if not the call's id.
	denial string
	// paths holds every file that any update named.
	paths  []string
	status task.ToolStatus
}

func (c *call) apply(change sdk.ToolCallUpdate) {
	kind, _ := change.Kind.Value()
	name, _ := change.Name.Value()
	title, _ := change.Title.Value()
	c.kind = cmp.Or(kind, c.kind)
	c.name = cmp.Or(name, c.name)
	c.title = cmp.Or(title, c.title)
	if input, given := change.RawInput.Value(); given {
		c.input = string(input)
		if command := agents.Argument(input, "command"); command != c.input {
			c.command = cmp.Or(command, c.command)
		}
	}
	locations, _ := change.Locations.Value()
	for _, location := range locations {
		c.touch(location.Path)
	}
	content, replaced := change.Content.Value()
	var texts []string
	for _, part := range content {
		if part.Diff != nil {
			c.touch(part.Diff.Path)
		} else if part.Content != nil && part.Content.Content.Text != nil {
			texts = append(texts, part.Content.Content.Text.Text)
		}
	}
	if replaced {
		c.output = agents.Excerpt(strings.Join(texts, "\n"))
	}
}

func (c *call) touch(path string) {
	if !slices.Contains(c.paths, path) {
		c.paths = append(c.paths, path)
	}
}

func (c *call) tool(turn agents.Turn) task.Tool {
	tool := task.Tool{
		Name: cmp.Or(c.name, string(c.kind), "tool"), Operation: cmp.Or(operations[c.kind], task.OpOther),
		Target: c.title, Status: c.status, Output: c.output,
	}
	switch {
	case c.server != "":
		tool.Name = c.server + "/" + c.mcpTool
	case tool.Operation == task.OpRun:
		tool.Target = cmp.Or(c.command, c.title)
		// The protocol leaves the arguments to each agent, so any shape may come.
		var args struct{ Cwd, Workdir string }
		_ = json.Unmarshal([]byte(c.input), &args)
		tool.Folder = turn.Elsewhere(cmp.Or(args.Workdir, args.Cwd))
	case len(c.paths) > 0 && (tool.Operation == task.OpEdit || tool.Operation == task.OpRead):
		tool.Target = turn.Relative(c.paths[0])
	case tool.Operation == task.OpOther && c.name == "" && c.title != "":
		tool.Name = task.OneLine(c.title, 200)
		tool.Target = ""
	}
	return tool
}

// track applies a change to its call, which a refusal may be the first to name.
func (d *decoder) track(change sdk.ToolCallUpdate) *call {
	c := d.calls[change.ToolCallId]
	if c == nil {
		c = &call{status: task.ToolRunning}
		d.calls[change.ToolCallId] = c
		d.newMessage()
	}
	c.apply(change)
	return c
}

func (d *decoder) toolCall(change sdk.ToolCallUpdate, begins bool, out *agents.Output) {
	id := change.ToolCallId
	if old := d.calls[id]; begins && old != nil && (old.status == task.ToolDone || old.status == task.ToolFailed) {
		// Some agents use an id again.
		delete(d.calls, id)
	}
	c := d.track(change)
	switch status, _ := change.Status.Value(); {
	case c.status == task.ToolDenied:
	case d.forbids(c) && (status == sdk.ToolCallStatusInProgress || status == sdk.ToolCallStatusCompleted):
		d.fail(task.Failure{Reason: task.AgentError, Message: fmt.Sprintf("it used a tool (%s) that the mode %s forbids", c.kind, d.turn.Mode)}, out)
		out.Abort = true
	case status == sdk.ToolCallStatusCompleted:
		c.status = task.ToolDone
	case status == sdk.ToolCallStatusFailed && d.wasDenied(change, c):
		d.deny(id, c, out)
		return
	case status == sdk.ToolCallStatusFailed:
		c.status = task.ToolFailed
	}
	out.Tool(string(id), c.tool(d.turn))
}

func (d *decoder) wasDenied(change sdk.ToolCallUpdate, c *call) bool {
	if d.quirks.Denied == nil {
		return slices.Contains(d.asked, change.ToolCallId)
	}
	raw, _ := change.RawOutput.Value()
	return d.quirks.Denied(c.output, raw)
}

func (d *decoder) deny(id sdk.ToolCallId, c *call, out *agents.Output) {
	c.status = task.ToolDenied
	tool := c.tool(d.turn)
	out.Tool(string(id), tool)
	out.DenyTool(cmp.Or(c.denial, string(id)), tool)
}
