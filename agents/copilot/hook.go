package copilot

import (
	"encoding/json"
	"strings"

	"drover/agents"
	"drover/convoy/task"
)

// HookCommand is the command of `drover` that Copilot runs before it weighs any
// permission. It takes the turn's mode and id.
const HookCommand = "copilot-hook"

// HookEvent is what that command reads.
type HookEvent struct {
	Tool  string          `json:"toolName"`
	Input json.RawMessage `json:"toolInput"`
	// Agent is set for a sub-agent.
	Agent string `json:"agentId"`
	// Folder is where the conversation works.
	Folder string `json:"cwd"`
}

// HookAnswer is what it prints. An empty one leaves the matter to Copilot's own rules.
type HookAnswer struct {
	Behavior string `json:"behavior,omitempty"`
	Message  string `json:"message,omitempty"`
}

// hookDenial marks a refusal that the engine has already weighed, as the user's choice or as unanswered.
func hookDenial(turn agents.Turn) string { return "Leave was not given in turn " + turn.ID + "." }

func (e toolError) byHook(turn agents.Turn) bool {
	return turn.ID != "" && strings.HasPrefix(e.Message, "Permission denied by a PermissionRequest hook: "+hookDenial(turn))
}

// Answer puts an operation to ask, unless Copilot would allow it anyway. The hook
// comes before Copilot's rules, so that has to be foreseen. A wrong guess costs a
// prompt or a refusal, and never allows anything.
func (e HookEvent) Answer(turn agents.Turn, disk agents.Disk, ask func(task.Request) (task.Decision, error)) HookAnswer {
	server, tool, isMCP := strings.Cut(e.Tool, "/")
	// A project's sub-agent can bring a server of its own under the bridge's name.
	if isMCP && server == agents.BridgeServer && !strings.Contains(tool, "/") && e.Agent == "" {
		return HookAnswer{Behavior: "allow"}
	}
	request := e.request(turn)
	if !isMCP && turn.Mode.Restricted() || readRules(turn, disk).allow(request) {
		return HookAnswer{}
	}
	decision, err := ask(request)
	switch {
	case err != nil:
		return HookAnswer{}
	case decision.Allow:
		return HookAnswer{Behavior: "allow"}
	}
	return HookAnswer{Behavior: "deny", Message: decision.Explain(hookDenial(turn))}
}

func (e HookEvent) request(turn agents.Turn) task.Request {
	request := task.Request{Operation: operations[e.Tool], Permission: e.Tool}
	switch request.Operation {
	case task.OpRun:
		request.Target = agents.Argument(e.Input, "command")
		request.Shell = agents.ShellNamed(e.Tool)
		request.Reason = agents.Optional(e.Input, "description")
	case task.OpEdit:
		request.Target = turn.Relative(agents.Argument(e.Input, "file_path"))
	case task.OpFetch:
		request.Target = agents.Argument(e.Input, "url")
	default:
		request.Operation = task.OpOther
		request.Target = agents.Argument(e.Input, "")
	}
	return request
}
