package acp

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"drover/agents"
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
		out.Ask(c.denial, c.request(d.turn))
	default:
		d.deny(q.id, c, out)
		d.tell(q, false, out)
	}
}

// Decide answers a request that was forwarded.
func (d *decoder) Decide(decision task.Decision, out *agents.Output) {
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

// request names all that the user would allow.
func (c *call) request(turn agents.Turn) task.Request {
	tool := c.tool(turn)
	request := task.Request{Operation: tool.Operation, Permission: tool.Name, Target: tool.Target}
	switch {
	case len(c.paths) > 0 && (tool.Operation == task.OpEdit || tool.Operation == task.OpRead):
		paths := make([]string, len(c.paths))
		for i, path := range c.paths {
			paths[i] = turn.Relative(path)
		}
		request.Target = strings.Join(paths, "\n")
	case tool.Operation != task.OpRun || c.command == "" && c.input != "":
		request.Target = strings.TrimSpace(c.title + "\n" + cmp.Or(c.input, c.output))
	}
	return request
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
