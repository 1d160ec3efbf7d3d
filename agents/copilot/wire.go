package copilot

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"

	"drover/agents"
	"drover/convoy/task"
)

type envelope struct {
	ID   string          `json:"id"`
	Type string          `json:"type"`
	Data json.RawMessage `json:"data"`
	// Agent is set on a sub-agent's events.
	Agent string `json:"agentId"`
}

type resultEvent struct {
	Session  string `json:"sessionId"`
	ExitCode *int   `json:"exitCode"`
}

type messageData struct {
	ReplyID      string     `json:"apiCallId"`
	Content      string     `json:"content"`
	ToolRequests []struct{} `json:"toolRequests"`
}

// problem is the data of an error, a warning or a failed request to the model.
type problem struct {
	Type    string `json:"errorType"`
	Status  int    `json:"statusCode"`
	Message string `json:"message"`
	// Kind is set on a failed request.
	Kind string `json:"failureKind"`
}

func (p problem) failure() task.Failure {
	f := task.Failure{Reason: task.AgentError, Message: cmp.Or(p.Message, p.Type, "no cause was given")}
	switch {
	case p.Type == "authentication" || p.Status == http.StatusUnauthorized:
		f.Reason = task.Auth
	case p.Type == "rate_limit" || p.Type == "quota" || p.Status == http.StatusTooManyRequests:
		f.Reason = task.Quota
	case p.Type == "context_limit":
		f.Unresumable = true
	case agents.OutageStatus(p.Status):
		f.Outage = true
	}
	return f
}

type toolData struct {
	ID        string          `json:"toolCallId"`
	Name      string          `json:"toolName"`
	Arguments json.RawMessage `json:"arguments"`
	Success   bool            `json:"success"`
	Error     toolError       `json:"error"`
	Result    struct {
		Content string `json:"content"`
	} `json:"result"`
	Shell struct {
		ExitCode int `json:"exitCode"`
	} `json:"shellExecution"`
}

type toolError struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (e toolError) refusal() bool { return e.Code == "denied" || e.Code == "rejected" }

var operations = map[string]task.Operation{
	"bash": task.OpRun, "powershell": task.OpRun, "view": task.OpRead,
	"create": task.OpEdit, "edit": task.OpEdit, "apply_patch": task.OpEdit,
	"grep": task.OpSearch, "rg": task.OpSearch, "glob": task.OpSearch, "web_search": task.OpSearch, "web_fetch": task.OpFetch,
}

func (t toolData) describe(turn agents.Turn) task.Tool {
	var args struct{ Command, Path, Pattern, URL, Query, Description string }
	var patch string
	// The model writes the arguments, so any shape may come.
	if json.Unmarshal(t.Arguments, &patch) != nil {
		_ = json.Unmarshal(t.Arguments, &args)
	}
	target := cmp.Or(args.Command, args.Pattern, turn.Relative(args.Path), turn.PatchedFiles(patch), args.URL, args.Query, args.Description)
	return task.Tool{Name: cmp.Or(t.Name, "tool"), Operation: cmp.Or(operations[t.Name], task.OpOther), Target: agents.Excerpt(target), Status: task.ToolRunning}
}

// chatter holds the events that repeat another, or concern Copilot's own screen.
var chatter = strings.Fields(`
	agent.interrupted assistant.idle assistant.intent
	assistant.reasoning_delta assistant.server_tool_progress assistant.streaming_delta assistant.tool_call_delta
	assistant.usage capabilities.changed commands.changed
	hook.end hook.progress hook.start mcp.prompts.list_changed mcp.resources.list_changed mcp.tools.list_changed
	model.call_final_result model.call_finished model.call_start pending_messages.modified
	permission.completed permission.requested prompt_cache_break sandbox.decision
	session.auto_mode_resolved session.background_tasks_changed session.compaction_complete session.compaction_start
	session.context_changed session.custom_agents_updated session.extensions_loaded session.idle session.indexed_search
	session.info session.managed_settings_resolved session.mcp_servers_loaded session.mcp_server_tools_loaded
	session.model_change session.plan_changed session.quota_observation session.resume
	session.shutdown session.skills_loaded session.start session.title_changed session.todos_changed
	session.tools_updated session.truncation session.usage_checkpoint session.usage_info session.usage_record
	session.workspace_file_changed skill.context_delivered skill.invoked
	subagent.completed subagent.configured subagent.deselected subagent.failed subagent.selected subagent.started
	system.message system.notification tool.execution_partial_result tool.execution_progress tool.shell_output tool_search.activated`)
