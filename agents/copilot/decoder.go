package copilot

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"drover/agents"
	"drover/convoy/task"
)

type decoder struct {
	turn agents.Turn
	// calls are the tool calls under way.
	calls map[string]task.Tool
	// answer is the last message, unless it led to a tool call.
	answer        string
	failed, ended bool
	// lastStatus is that of the last failed request to the model.
	lastStatus int
	// unreachable says that the last request of the main agent failed on its way.
	unreachable bool
	usageJSON   []byte
	requests    requests
	cut         cutReplies

	bridgeStatus string
	connected    bool
}

func (d *decoder) Start(out *agents.Output) {
	out.Input = [][]byte{[]byte(agents.AsPlainText(d.turn.Prompt))}
	out.CloseInput = true
}

func (d *decoder) Line(stream task.Stream, line []byte, out *agents.Output) {
	var event envelope
	switch {
	case stream == task.StreamSide:
		d.sideLine(line, out)
	case stream == task.Stderr:
		startupFailure(string(line), out)
	case out.Parse(line, &event):
		d.event(event, line, out)
	}
}

// startupFailure reads the errors that come before the stream, and only on stderr.
func startupFailure(line string, out *agents.Output) {
	switch message, found := strings.CutPrefix(line, "Error: "); {
	case !found:
	case strings.HasPrefix(message, "No authentication information found"), strings.HasPrefix(message, "Classic Personal Access Tokens"):
		out.Fail(task.Failure{Reason: task.Auth, Message: message})
	case strings.HasPrefix(message, "No session, task, or name matched"):
		out.Fail(task.Failure{Reason: task.AgentError, Message: message, Unresumable: true})
	}
}

func (d *decoder) event(event envelope, line []byte, out *agents.Output) {
	switch event.Type {
	case "user.message":
		// The stream names its conversation only at the very end, which a stopped
		// turn never reaches. From here on, the one that Drover named exists.
		if d.turn.Resume == "" {
			out.Conversation(d.turn.ID)
		}
	case requestBegins:
		d.requests.begin(event)
	case "assistant.message_start", "assistant.message_delta", "assistant.turn_end":
		d.cut.follow(event)
	case "assistant.message", "assistant.reasoning":
		d.message(event, out)
	case "tool.execution_start", "tool.execution_complete":
		d.toolCall(event, out)
	case "model.call_failure", "session.warning", "session.error":
		d.trouble(event, out)
	case "session.mcp_server_status_changed":
		d.serverStatus(event, out)
	case "assistant.turn_retry":
		d.retry(out)
	case "abort":
		if event.Agent == "" {
			d.fail(task.Failure{Reason: task.Interrupted, Message: "its turn was cancelled"}, out)
		}
	case "result":
		d.result(line, out)
	default:
		if !slices.Contains(chatter, event.Type) {
			out.Unknown(event.Type, line)
		}
	}
}

func (d *decoder) message(event envelope, out *agents.Output) {
	var data messageData
	// A sub-agent's prose comes back as its tool call's output.
	if !out.Parse(event.Data, &data) || event.Agent != "" {
		return
	}
	if d.ended {
		out.Fault("it went on after its result")
	}
	kind := task.EventThinking
	if event.Type == "assistant.message" {
		kind = task.EventText
		data.Content = d.cut.take() + data.Content
		d.answer = data.Content
		d.requests.answeredBy = data.ReplyID
	}
	if len(data.ToolRequests) > 0 {
		d.answer = ""
	}
	if data.Content != "" {
		out.Emit(task.Event{Kind: kind, Text: data.Content})
	}
}

func (d *decoder) toolCall(event envelope, out *agents.Output) {
	var data toolData
	if !out.Parse(event.Data, &data) {
		return
	}
	call, known := d.calls[data.ID]
	if !known {
		call = data.describe(d.turn)
	}
	delete(d.calls, data.ID)
	call.Output = cmp.Or(data.Error.Message, data.Result.Content)
	switch {
	case event.Type == "tool.execution_start":
		d.calls[data.ID] = call
	case data.Error.refusal() && data.Error.byHook(d.turn):
		call.Status = task.ToolDenied
	case data.Error.refusal(), data.withheld(d.turn.Mode, call.Name):
		call.Status = task.ToolDenied
		out.DenyTool(data.ID, call)
	case !data.Success || data.Shell.ExitCode != 0:
		call.Status = task.ToolFailed
	default:
		call.Status = task.ToolDone
	}
	out.Tool(data.ID, call)
}

func (d *decoder) trouble(event envelope, out *agents.Output) {
	var data problem
	switch {
	case !out.Parse(event.Data, &data):
	case event.Type == "model.call_failure":
		d.lastStatus = data.Status
		if event.Agent == "" {
			d.cut.dropFailed()
			d.unreachable = data.Kind == "transport"
		}
	case event.Type == "session.error" && event.Agent == "":
		failure := data.failure()
		failure.Outage = failure.Outage || d.unreachable && data.Status == 0
		d.fail(failure, out)
	default:
		out.Notice(data.Message)
	}
}

func (d *decoder) retry(out *agents.Output) {
	text := "Retrying after a failed request"
	if d.lastStatus != 0 {
		text = fmt.Sprintf("Retrying after HTTP %d", d.lastStatus)
	}
	d.lastStatus = 0
	d.unreachable = false
	out.Retry(text)
}

func (d *decoder) fail(f task.Failure, out *agents.Output) {
	d.failed = true
	out.Fail(f)
}

func (d *decoder) result(line []byte, out *agents.Output) {
	d.ended = true
	out.Over = true
	var event resultEvent
	if !out.Parse(line, &event) {
		return
	}
	out.Conversation(event.Session)
	d.checkBridge(out)
	switch {
	case event.Session == "" || event.ExitCode == nil:
		out.Fault("its result lacks the session or the exit code")
	case d.failed:
	case *event.ExitCode != 0:
		d.fail(task.Failure{Reason: task.AgentError, Message: fmt.Sprintf("its result has the exit code %d", *event.ExitCode)}, out)
	default:
		out.Emit(task.Event{Kind: task.EventFinal, Text: d.answer})
	}
}

func (d *decoder) End(out *agents.Output) {
	reportUsage(d.turn, d.usageJSON, out)
	if d.ended && !d.failed && d.answer != "" {
		d.requests.judge(d.turn.Worktree != "", out)
	}
}
