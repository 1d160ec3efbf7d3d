package codex

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"drover/agents"
	"drover/agents/shellline"
	"drover/convoy/task"
)

// approval is a request for permission, with its two answers.
type approval struct {
	task.Request
	id             json.RawMessage
	grant, refusal string
	// item is the tool call, which later shows what the answer was.
	item string
}

type approvalParams struct {
	Item      string `json:"itemId"`
	Kind      string `json:"kind"`
	Command   string `json:"command"`
	Folder    string `json:"cwd"`
	Reason    string `json:"reason"`
	GrantRoot string `json:"grantRoot"`
	Network   struct {
		Host string `json:"host"`
	} `json:"networkApprovalContext"`
	Permissions json.RawMessage `json:"permissions"`
	Server      string          `json:"serverName"`
	Meta        struct {
		Kind      string          `json:"codex_approval_kind"`
		Tool      string          `json:"tool_name"`
		Arguments json.RawMessage `json:"tool_params"`
	} `json:"_meta"`
}

const (
	askCommand     = "item/commandExecution/requestApproval"
	askEdit        = "item/fileChange/requestApproval"
	askMCP         = "mcpServer/elicitation/request"
	askPermissions = "item/permissions/requestApproval"
)

// request answers or forwards every request of the server's, since the turn waits for it.
func (d *decoder) request(m message, out *agents.Output) {
	if !slices.Contains([]string{askCommand, askEdit, askMCP, askPermissions}, m.Method) {
		out.Notice(fmt.Sprintf("Codex asked for %s, which Drover does not offer.", task.OneLine(m.Method, 80)))
		out.Send(reply{ID: m.ID, Error: json.RawMessage(`{"code":-32601,"message":"Drover does not offer this."}`)})
		return
	}
	var params approvalParams
	parsed := out.Parse(m.Params, &params)
	a := d.describeApproval(m, params)
	if parsed && d.turn.Asks && !d.ended && a.grant != "" && (m.Method == askMCP || !d.turn.Mode.Restricted()) {
		// One call can ask more than once.
		key := a.item + "#" + string(m.ID)
		d.asked[key] = a
		d.lastAsked[a.item] = key
		out.Ask(key, a.Request)
		return
	}
	out.Send(reply{ID: m.ID, Result: json.RawMessage(a.refusal)})
	// The client of a recording, which has no worktree, may have said yes.
	if d.turn.Worktree != "" || m.Method == askPermissions {
		out.Deny(a.item, task.Denial{Operation: a.Operation, Permission: a.Permission, Target: cmp.Or(d.calls[a.item].Target, a.Target)})
	}
}

func (d *decoder) Decide(decision task.Decision, out *agents.Output) {
	a := d.asked[decision.Key]
	delete(d.asked, decision.Key)
	answer := a.refusal
	if decision.Allow {
		answer = a.grant
		delete(d.lastAsked, a.item)
	}
	out.Send(reply{ID: a.id, Result: json.RawMessage(answer)})
}

// describeApproval leaves the grant empty if it cannot say what would be granted.
func (d *decoder) describeApproval(m message, p approvalParams) approval {
	a := approval{id: m.ID, item: p.Item, grant: `{"decision":"accept"}`, refusal: `{"decision":"decline"}`}
	switch m.Method {
	case askCommand:
		a.Request = d.commandRequest(p)
	case askEdit:
		a.Request = task.Request{Operation: task.OpEdit, Permission: "fileChange", Target: d.patched[p.Item]}
		// Paths in the worktree have been made relative.
		a.LeavesSandbox = !d.unsandboxed && (p.GrantRoot != "" || slices.ContainsFunc(strings.Split(a.Target, ", "), filepath.IsAbs))
		if p.GrantRoot != "" {
			a.Target += ", and all under " + p.GrantRoot
		}
	case askPermissions:
		a.Request = task.Request{Operation: task.OpOther, Permission: "permissions", Target: string(p.Permissions), LeavesSandbox: true}
		a.grant = `{"scope":"turn","permissions":` + a.Target + `}`
		a.refusal = `{"permissions":{}}`
	case askMCP:
		name := p.Server + "/" + p.Meta.Tool
		a.Request = task.Request{Operation: task.OpOther, Permission: strings.TrimSuffix(name, "/"), Target: agents.Argument(p.Meta.Arguments, "")}
		a.item = d.callTo(name)
		a.grant = `{"action":"accept","content":{}}`
		a.refusal = `{"action":"decline"}`
		if p.Meta.Kind == "mcp_tool_call" {
			return a
		}
		// A server's own form, which Drover cannot fill in.
		a.Target = ""
	}
	a.Reason = cmp.Or(a.Reason, p.Reason)
	if a.Target == "" {
		a.grant = ""
	}
	return a
}

// commandRequest takes every command to leave the sandbox, if there is one. Codex also asks about some that
// would stay inside, such as rm -rf, but those requests look just like one to leave for which the model gave no reason.
func (d *decoder) commandRequest(p approvalParams) task.Request {
	if p.Network.Host != "" {
		return task.Request{Operation: task.OpFetch, Permission: "network", Target: p.Network.Host}
	}
	r := task.Request{
		Operation: task.OpRun, Permission: "commandExecution", Target: p.Command,
		Folder: d.turn.RequestFolder(p.Folder), LeavesSandbox: !d.unsandboxed,
	}
	// When one of the user's rules asks, the reason is Codex's own and quotes the command.
	rest, byRule := strings.CutPrefix(p.Reason, "`"+p.Command+"`")
	r.Reason = p.Reason
	if byRule {
		r.Reason = "This command" + rest
	}
	r.MayStayInside = r.LeavesSandbox && (byRule || p.Reason == "")
	if p.Kind != "" && p.Kind != "command" {
		r.Permission = p.Kind
		return r
	}
	r.Shell = agents.SystemShell()
	r.Target = shellline.Unwrap(p.Command)
	return r
}

// callTo returns a call under way to an MCP tool, whose requests name no item.
func (d *decoder) callTo(name string) string {
	for _, id := range slices.Sorted(maps.Keys(d.calls)) {
		called := d.calls[id].Name
		if d.lastAsked[id] == "" && (called == name || strings.HasSuffix(name, "/") && strings.HasPrefix(called, name)) {
			return id
		}
	}
	return ""
}

// deny reports a declined item under the key of the request that it was declined by.
func (d *decoder) deny(id string, tool task.Tool, out *agents.Output) {
	out.DenyTool(cmp.Or(d.lastAsked[id], id), tool)
}
