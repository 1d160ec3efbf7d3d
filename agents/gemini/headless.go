package gemini

import (
	"cmp"
	"regexp"
	"strings"

	"drover/agents"
	"drover/convoy/task"
)

// headless judges a recording of --output-format stream-json. Nobody watches
// one, so it reports only what decides the verdict.
type headless struct {
	begun, ended bool
	// tools holds the name of each call, by id.
	tools  map[string]string
	answer strings.Builder
	// problem is the error that the turn ended with. Only stderr has its HTTP status.
	problem, status string
}

type headlessEvent struct {
	SessionID string `json:"session_id"`
	Role      string `json:"role"`
	Content   string `json:"content"`
	ToolID    string `json:"tool_id"`
	ToolName  string `json:"tool_name"`
	Status    string `json:"status"`
	Severity  string `json:"severity"`
	Message   string `json:"message"`
	Error     struct{ Type, Message string }
	Stats     struct {
		Total  int64 `json:"total_tokens"`
		Input  int64 `json:"input_tokens"`
		Output int64 `json:"output_tokens"`
		Cached int64 `json:"cached"`
	} `json:"stats"`
}

var (
	statusLine    = regexp.MustCompile(`^status: (\d{3}),?$`)
	statusReasons = map[string]task.Reason{"401": task.Auth, "429": task.Quota}
)

func (h *headless) Start(*agents.Output) { h.tools = map[string]string{} }

func (h *headless) Line(stream task.Stream, line []byte, out *agents.Output) {
	if stream != task.Stdout {
		h.stderr(string(line), out)
		return
	}
	var head struct {
		Type string `json:"type"`
	}
	if !out.Parse(line, &head) {
		return
	}
	handle := map[string]func(headlessEvent, *agents.Output){
		"init": h.init, "message": h.message, "tool_use": h.toolUse, "tool_result": h.toolResult, "error": h.complaint, "result": h.result,
	}[head.Type]
	var event headlessEvent
	switch {
	case handle == nil:
		out.Unknown(head.Type, line)
	case h.ended:
		out.Fault("an event follows the result")
	case out.Parse(line, &event):
		handle(event, out)
	}
}

func (h *headless) stderr(line string, out *agents.Output) {
	switch status := statusLine.FindStringSubmatch(line); {
	case status != nil:
		h.status = status[1]
	case h.begun:
	case strings.HasPrefix(line, "Please set an Auth method"):
		out.Fail(task.Failure{Reason: task.Auth, Message: line})
	case strings.HasPrefix(line, "Error resuming session"):
		out.Fail(task.Failure{Reason: task.AgentError, Message: line, Unresumable: true})
	}
}

func (h *headless) init(event headlessEvent, out *agents.Output) {
	if h.begun {
		out.Fault("it has two init events")
	}
	h.begun = true
	out.Conversation(event.SessionID)
}

func (h *headless) message(event headlessEvent, _ *agents.Output) {
	if event.Role == "assistant" {
		h.answer.WriteString(event.Content)
	}
}

func (h *headless) toolUse(event headlessEvent, _ *agents.Output) {
	h.tools[event.ToolID] = event.ToolName
	h.answer.Reset()
}

func (h *headless) toolResult(event headlessEvent, out *agents.Output) {
	// A tool that the mode forbids is withheld from the model, and so not registered.
	if event.Error.Type == "policy_violation" || event.Error.Type == "tool_not_registered" {
		out.Deny(event.ToolID, task.Denial{Operation: task.OpOther, Permission: cmp.Or(h.tools[event.ToolID], "tool")})
	}
}

func (h *headless) complaint(event headlessEvent, _ *agents.Output) {
	if event.Severity != "warning" {
		h.problem = cmp.Or(event.Message, "no cause was given")
	}
}

func (h *headless) result(event headlessEvent, out *agents.Output) {
	h.ended = true
	if stats := event.Stats; stats.Total > 0 {
		// Only the total includes thinking.
		out.Usage("tokens", task.Usage{Input: &stats.Input, Output: new(max(stats.Output, stats.Total-stats.Input)), Cached: &stats.Cached})
	}
	if event.Status != "success" || event.Error.Message != "" {
		h.problem = cmp.Or(event.Error.Message, h.problem, "no cause was given")
	}
}

func (h *headless) End(out *agents.Output) {
	switch {
	case h.problem != "":
		out.Fail(task.Failure{Reason: cmp.Or(statusReasons[h.status], reasonIn(h.problem), task.AgentError), Message: h.problem, Outage: agents.SaysOutage(h.problem)})
	case h.ended:
		out.Caveat = agents.RecordingCaveat
		out.Emit(task.Event{Kind: task.EventFinal, Text: h.answer.String()})
	}
}
