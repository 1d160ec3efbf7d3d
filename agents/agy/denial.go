package agy

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"drover/agents"
	"drover/convoy/lazy"
	"drover/convoy/task"
)

// A denial exits 0, and shows in any one of three places: a step's error, a
// line on stderr, or the result. These words are never sought in a tool's
// output or in the answer.
var (
	refusedStep = lazy.Regexp(`(?i)permission check failed for|user denied permission|permission denied for \w+\(|configured deny rule|denied by pre-tool hook|JSON hook ".*" (failed|timed out)|hook.* timed out and was killed`)
	refusedLine = regexp.MustCompile(`(?i)^jetski:.*(headless mode cannot prompt for|auto-denied)`)
	quotedName  = regexp.MustCompile(`"([\w-]+)"`)
)

// permissions gives the name that a settings rule uses for each kind of call.
var permissions = map[task.Operation]string{
	task.OpRun: "command", task.OpEdit: "write_file", task.OpRead: "read_file", task.OpFetch: "read_url",
}

func (d *decoder) tool(key string, call task.Tool, out *agents.Output) {
	out.Tool(key, call)
	unguarded(d.turn.Mode, call, out)
	if call.Status == task.ToolDenied {
		denial := denialOf(call)
		d.named = withName(d.named, denial.Permission)
		out.Deny(key, denial)
	} else if call.Status != task.ToolRunning && call.Output == "" {
		d.lastCalls[call.Operation] = keyedCall{key, call}
	}
}

func denialOf(call task.Tool) task.Denial {
	return task.Denial{Operation: call.Operation, Permission: cmp.Or(permissions[call.Operation], call.Name), Target: call.Target}
}

func (d *decoder) noteRefusal(line string) {
	if !refusedLine.MatchString(line) {
		return
	}
	permission := "unnamed"
	if match := quotedName.FindStringSubmatch(line); match != nil {
		permission = strings.ToLower(match[1])
	}
	d.refused = withName(d.refused, permission)
}

func withName(names []string, name string) []string {
	const most = 20
	if len(names) >= most || slices.Contains(names, name) {
		return names
	}
	return append(names, name)
}

// reportRefusals reports the denials that no step owned up to.
func (d *decoder) reportRefusals(out *agents.Output) {
	if d.result != nil {
		for _, denied := range d.result.Denied {
			d.refused = withName(d.refused, cmp.Or(denied.Action, "unnamed"))
		}
	}
	for _, permission := range d.refused {
		if slices.Contains(d.named, permission) {
			continue
		}
		denial := task.Denial{Operation: task.OpOther, Permission: permission}
		for operation, name := range permissions {
			if name == permission {
				denial.Operation = operation
			}
		}
		if last, found := d.lastCalls[denial.Operation]; found && denial.Operation != task.OpOther {
			denial.Target = last.call.Target
			last.call.Status = task.ToolDenied
			out.Tool(last.key, last.call)
		}
		out.Deny(permission, denial)
	}
}
