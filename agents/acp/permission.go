package acp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"drover/agents"
	"drover/agents/shellline"
	"drover/convoy/task"
)

// question is a request for permission that awaits its answer.
type question struct {
	reply   reply
	id      sdk.ToolCallId
	options []sdk.PermissionOption
}

// once returns the option that answers for one call only: the agent would write
// a lasting choice into the user's configuration.
func (q question) once(allow bool) int {
	kind := sdk.PermissionOptionKindRejectOnce
	if allow {
		kind = sdk.PermissionOptionKindAllowOnce
	}
	return slices.IndexFunc(q.options, func(o sdk.PermissionOption) bool { return o.Kind == kind })
}

func (d *decoder) permission(answer reply, asking sdk.RequestPermissionRequest, out *agents.Output) {
	out.Conversation(string(asking.SessionId))
	q := question{answer, asking.ToolCall.ToolCallId, asking.Options}
	c := d.track(asking.ToolCall)
	if d.quirks.MCPTool != nil {
		c.server, c.mcpTool = d.quirks.MCPTool(asking.ToolCall)
	}
	// Some agents use a call's id again, so it cannot name the request.
	d.requests++
	c.status = task.ToolRunning
	c.denial = fmt.Sprintf("%s %d", q.id, d.requests)
	switch grantable := q.once(true) >= 0; {
	case d.recorded:
		d.asked = append(d.asked, q.id)
		d.tell(q, true, out)
	case grantable && d.allows(c):
		out.Tool(string(q.id), c.tool(d.turn))
		d.tell(q, true, out)
	case grantable && d.turn.Asks && d.phase == prompting && d.leavesOpen(c):
		out.Tool(string(q.id), c.tool(d.turn))
		d.questions[c.denial] = q
		out.Ask(c.denial, d.describeRequest(q.id, c))
	default:
		d.deny(q.id, c, out)
		d.tell(q, false, out)
	}
}

// Decide answers a request that was forwarded.
func (d *decoder) Decide(decision task.Decision, out *agents.Output) {
	if decision.Key == signInKey {
		d.decideSignIn(decision.Allow, out)
		return
	}
	q, open := d.questions[decision.Key]
	if !open {
		return
	}
	delete(d.questions, decision.Key)
	if c := d.calls[q.id]; !decision.Allow && c != nil {
		c.status = task.ToolDenied
		out.Tool(string(q.id), c.tool(d.turn))
	}
	d.tell(q, decision.Allow, out)
}

func (d *decoder) tell(q question, allow bool, out *agents.Output) {
	outcome := sdk.NewRequestPermissionOutcomeCancelled()
	if choice := q.once(allow); choice >= 0 {
		outcome = sdk.NewRequestPermissionOutcomeSelected(q.options[choice].OptionId)
	}
	q.reply.Result = &sdk.RequestPermissionResponse{Outcome: outcome}
	d.reply(q.reply, out)
}

// describeRequest names all that the user would allow.
func (d *decoder) describeRequest(id sdk.ToolCallId, c *call) task.Request {
	turn := d.turn
	tool := c.tool(turn)
	request := task.Request{Operation: tool.Operation, Permission: tool.Name, Target: tool.Target}
	switch {
	case len(c.paths) > 0 && (tool.Operation == task.OpEdit || tool.Operation == task.OpRead):
		paths := make([]string, len(c.paths))
		for i, path := range c.paths {
			paths[i] = turn.Relative(path)
		}
		request.Target = strings.Join(paths, "\n")
	case tool.Operation != task.OpRun || c.input != "" && (c.command == "" || c.extendsCommand()):
		request.Target = c.details(tool.Name)
	default:
		shell := ShellCall{Command: c.command, Folder: tool.Folder, Reason: cmp.Or(agents.Optional([]byte(c.input), "description"), c.title)}
		if c.command == "" && d.quirks.ShellCall != nil {
			shell = d.quirks.ShellCall(id, c.title, c.output)
		}
		request.Folder = turn.RequestFolder(shell.Folder)
		if shell.Command != "" {
			request.Shell = agents.SystemShell()
			request.Target = shellline.Unwrap(shell.Command)
		}
		if shell.Reason != shell.Command {
			request.Reason = shell.Reason
		}
	}
	return request
}

// extendsCommand reports whether a call has arguments that would make its command do something else.
func (c *call) extendsCommand() bool {
	var more struct{ Args, Env json.RawMessage }
	_ = json.Unmarshal([]byte(c.input), &more) // What is no object has neither.
	isSet := func(value json.RawMessage) bool {
		return !slices.Contains([]string{"", "null", "[]", "{}"}, string(value))
	}
	return isSet(more.Args) || isSet(more.Env)
}

// details returns a call's title and arguments, without repeating one in the other or the name of its tool.
func (c *call) details(toolName string) string {
	details := strings.TrimSpace(cmp.Or(c.input, c.output))
	if details == c.title {
		details = ""
	}
	// A request shows no more than this of a tool's name.
	if c.title == task.OneLine(toolName, 80) {
		return details
	}
	return strings.TrimSpace(c.title + "\n" + details)
}

// allows reports whether the turn's mode covers a call that the agent asks about.
func (d *decoder) allows(c *call) bool {
	switch mode, bridge := d.turn.Mode, d.turn.Bridge; {
	case mode.SkipsPrompts():
		return true
	case c.server != "":
		return c.server == agents.BridgeServer && d.mounted && slices.Contains(bridge.Tools, c.mcpTool)
	case mode == task.ModeHybrid:
		return c.kind == sdk.ToolKindFetch
	default:
		return mode == task.ModeEdit && operations[c.kind] == task.OpEdit && len(c.paths) > 0 && !slices.ContainsFunc(c.paths, d.offLimits)
	}
}

// leavesOpen reports whether the user may allow a call without raising the mode.
func (d *decoder) leavesOpen(c *call) bool {
	return !d.turn.Mode.Restricted() || c.server != "" || operations[c.kind] != "" && !d.forbids(c)
}

// forbids reports whether the mode rules out a call of this kind.
func (d *decoder) forbids(c *call) bool {
	switch operation := operations[c.kind]; d.turn.Mode {
	case task.ModeMCPOnly:
		return operation != ""
	case task.ModeHybrid:
		return operation == task.OpEdit || operation == task.OpRun
	default:
		return false
	}
}

func (d *decoder) offLimits(path string) bool {
	whole := agents.Turn{Worktree: cmp.Or(d.turn.Top, d.turn.Worktree)}
	inside := whole.Relative(path)
	// The protocol's paths are absolute. Any other, such as ~/x, could lead anywhere.
	if !filepath.IsAbs(path) || !filepath.IsLocal(inside) {
		return true
	}
	for part := range strings.SplitSeq(inside, "/") {
		named := func(name string) bool { return strings.EqualFold(name, part) }
		if named(".git") || slices.ContainsFunc(d.quirks.Guarded, named) {
			return true
		}
	}
	return false
}
