package opencode

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"drover/agents"
	"drover/convoy/lazy"
	"drover/convoy/task"
)

var operations = map[string]task.Operation{
	"read": task.OpRead, "edit": task.OpEdit, "write": task.OpEdit, "apply_patch": task.OpEdit, "bash": task.OpRun,
	"grep": task.OpSearch, "glob": task.OpSearch, "webfetch": task.OpFetch, "websearch": task.OpFetch,
	"task": task.OpOther, "skill": task.OpOther, "todowrite": task.OpOther,
}

// A refusal has no code, only these words at the start of a call's error.
var (
	refusal     = lazy.Regexp(`^(?:Subagent failed \(.*?\): )?The user (rejected permission|has specified a rule which prevents)`)
	unavailable = regexp.MustCompile(`^Model tried to call unavailable tool '([^']*)'`)
)

// knows reports whether a tool is OpenCode's own, or is named after one of its MCP servers.
func (d *decoder) knows(tool string) bool {
	ofServer := func(server string) bool { return strings.HasPrefix(tool, server+"_") }
	return operations[tool] != "" || slices.ContainsFunc(d.servers, ofServer)
}

func (d *decoder) tool(e event, out *agents.Output) {
	p := e.Part
	d.broken = 0
	if p.State.Status == "running" && d.seen[p.ID] {
		// The plugin's word of a call can be overtaken by its end.
		return
	}
	var input struct{ Command, Pattern, FilePath, URL, Query, Description, Error, Workdir, PatchText string }
	var metadata struct{ Exit int }
	// Each tool has its own shapes, and the model may get them wrong.
	_ = json.Unmarshal(p.State.Input, &input)
	_ = json.Unmarshal(p.State.Metadata, &metadata)
	call := task.Tool{
		Name: p.Tool, Output: cmp.Or(p.State.Error, p.State.Output), Folder: d.turn.Elsewhere(input.Workdir),
		Target: cmp.Or(input.Command, input.Pattern, d.turn.Relative(input.FilePath), d.turn.PatchedFiles(input.PatchText), input.URL, input.Query, input.Description),
	}
	complaint := p.State.Error
	if p.Tool == "invalid" {
		// OpenCode's stand-in for a call that it could not make.
		complaint = cmp.Or(input.Error, complaint)
	}
	// A tool that the rules deny outright is not offered. Any other missing name is the model's invention.
	missing := unavailable.FindStringSubmatch(complaint)
	withheld := missing != nil && d.knows(missing[1])
	if withheld {
		call.Name = missing[1]
	}
	call.Operation = cmp.Or(operations[call.Name], task.OpOther)
	refused := refusal().FindStringSubmatch(complaint)

	switch {
	case p.State.Status == "running":
		call.Status = task.ToolRunning
	case refused != nil || withheld:
		call.Status = task.ToolDenied
		denial := task.Denial{Operation: call.Operation, Permission: call.Name, Target: call.Target}
		if call.Operation == task.OpEdit {
			denial.Permission = "edit"
			if withheld || refused[1] != "rejected permission" {
				// The mode edit does not lift a deny rule, so it must not be offered.
				denial.Operation = task.OpOther
			}
		}
		key := p.ID
		if refused != nil && refused[1] == "rejected permission" {
			key = cmp.Or(d.requests[callID{p.MessageID, p.CallID}], key)
		}
		out.Deny(key, denial)
	case p.State.Status == "completed" && metadata.Exit == 0 && complaint == "":
		call.Status = task.ToolDone
	default:
		call.Status = task.ToolFailed
	}
	d.seen[p.ID] = call.Status != task.ToolRunning
	out.Tool(p.ID, call)
}
