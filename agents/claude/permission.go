package claude

import (
	"cmp"
	"encoding/json"

	"drover/agents"
	"drover/convoy/task"
)

type controlRequest struct {
	ID      string `json:"request_id"`
	Request struct {
		Subtype   string          `json:"subtype"`
		Tool      string          `json:"tool_name"`
		ToolUseID string          `json:"tool_use_id"`
		Input     json.RawMessage `json:"input"`
		Server    mcpServer       `json:"mcp_server"`
	} `json:"request"`
}

type controlResponse struct {
	Type     string       `json:"type"`
	Response controlReply `json:"response"`
}

type controlReply struct {
	Subtype string `json:"subtype"`
	ID      string `json:"request_id"`
	Leave   leave  `json:"response,omitzero"`
	Error   string `json:"error,omitempty"`
}

type leave struct {
	Behavior string          `json:"behavior"`
	Input    json.RawMessage `json:"updatedInput,omitempty"`
	Message  string          `json:"message,omitempty"`
}

// request answers or forwards every request, since the turn waits for it.
func (d *decoder) request(line []byte, out *agents.Output) {
	var event controlRequest
	// A recording has no worktree, and its result lists what its own host refused.
	if !out.Parse(line, &event) || d.turn.Worktree == "" {
		return
	}
	asked := event.Request
	switch {
	case asked.Subtype != "can_use_tool":
		out.Send(controlResponse{"control_response", controlReply{Subtype: "error", ID: event.ID, Error: "Drover does not offer this."}})
	case d.turn.Bridge != nil && asked.Server.isBridge():
		d.answerRequest(event, task.Decision{Allow: true}, out)
	case d.turn.Asks && !d.released && !withheld(d.turn.Mode, asked.Tool):
		key := cmp.Or(asked.ToolUseID, event.ID)
		if _, again := d.asked[key]; again {
			key = event.ID
		}
		d.asked[key] = event
		out.Ask(key, describeRequest(d.turn, asked.Tool, asked.Input))
	default:
		d.answerRequest(event, task.Decision{}, out)
		deny(asked.ToolUseID, describeCall(d.turn, asked.Tool, asked.Input), out)
	}
}

func (d *decoder) Decide(decision task.Decision, out *agents.Output) {
	d.answerRequest(d.asked[decision.Key], decision, out)
	delete(d.asked, decision.Key)
}

// withdrawn closes a request that one of the user's hooks has answered first.
func (d *decoder) withdrawn(line []byte, out *agents.Output) {
	var event controlRequest
	if !out.Parse(line, &event) {
		return
	}
	for key, open := range d.asked {
		if open.ID == event.ID {
			delete(d.asked, key)
			out.Withdraw(key, describeRequest(d.turn, open.Request.Tool, open.Request.Input))
		}
	}
}

func (d *decoder) answerRequest(event controlRequest, decision task.Decision, out *agents.Output) {
	answer := leave{Behavior: "allow", Input: event.Request.Input}
	if !decision.Allow {
		answer = leave{Behavior: "deny", Message: decision.Explain("Permission for this was denied.")}
		d.markDenied(event.Request.ToolUseID)
	}
	out.Send(controlResponse{"control_response", controlReply{Subtype: "success", ID: event.ID, Leave: answer}})
}

func (d *decoder) markDenied(id string) {
	if call, known := d.calls[id]; known {
		call.Status = task.ToolDenied
		d.calls[id] = call
	}
}

func (d *decoder) denied(event systemEvent, out *agents.Output) {
	d.markDenied(event.ToolUseID)
	deny(event.ToolUseID, cmp.Or(d.calls[event.ToolUseID], describeCall(d.turn, event.ToolName, nil)), out)
}

func deny(id string, call task.Tool, out *agents.Output) {
	out.Deny(id, task.Denial{Operation: call.Operation, Permission: call.Name, Target: call.Target})
}

// targetFields names the argument that says what a tool acts on.
var targetFields = map[string]string{
	"Bash": "command", "PowerShell": "command", "WebFetch": "url", "WebSearch": "query",
	"Read": "file_path", "Write": "file_path", "Edit": "file_path", "MultiEdit": "file_path", "NotebookEdit": "notebook_path",
}

// describeRequest shows all the arguments of any other tool.
func describeRequest(turn agents.Turn, name string, input json.RawMessage) task.Request {
	request := task.Request{Operation: cmp.Or(operations[name], task.OpOther), Permission: name, Target: agents.Argument(input, targetFields[name])}
	request.TakesReason = true
	request.Shell = agents.ShellNamed(name)
	if request.Shell != "" {
		var flags map[string]json.RawMessage
		_ = json.Unmarshal(input, &flags) // What is no object has no flags.
		unsandboxed, given := flags["dangerouslyDisableSandbox"]
		request.LeavesSandbox = given && string(unsandboxed) != "false"
		request.Reason = agents.Optional(input, "description")
	}
	if request.Operation == task.OpRead || request.Operation == task.OpEdit {
		request.Target = turn.Relative(request.Target)
	}
	return request
}
