package claude

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"drover/agents"
	"drover/convoy/task"
)

// rejections is how many 401s in a row end the turn. The CLI would retry for
// three minutes; one retry is left to it, to refresh an expired token.
const rejections = 2

type decoder struct {
	turn agents.Turn
	// calls are the tool calls under way, and commands the messages not yet answered.
	calls    map[string]task.Tool
	commands map[string]bool
	// seen holds the init and result lines so far. Real ones never repeat.
	seen map[[32]byte]bool
	// asked holds the open requests, and unread the steers not yet taken in.
	asked      map[string]controlRequest
	unread     map[string]bool
	background []backgroundTask
	// mounted says that the bridge is connected, and released that stdin is closed.
	mounted, released bool

	// begun is set by the first init; open is true from any work until its result.
	begun, open bool
	results     int
	modelCalls  int
	failed      bool
	answer      string
	// stopReason is why the reply that gave the answer ended.
	stopReason string
	// prose is the text since the last message to the model, and cut that of the
	// replies just before it which reached the token limit.
	prose, cut []string

	rejected int
	// apiError is the kind of the last error that the CLI dressed as a message.
	apiError string
	resetsAt time.Time
	// limitScope is what the last spent allowance names.
	limitScope task.LimitScope
	// keyed says that the init event named an API key.
	keyed bool
}

func (d *decoder) Start(out *agents.Output) {
	say(d.turn.ID, d.turn.Prompt, out)
}

func (d *decoder) Line(stream task.Stream, line []byte, out *agents.Output) {
	if stream == task.Stderr {
		d.complaint(string(line), out)
	}
	head := glance(line)
	if stream != task.Stdout || head.Type == "" && !out.Parse(line, &head) {
		return
	}
	switch head.Type {
	case "system":
		d.system(line, out)
	case "assistant":
		d.assistant(line, out)
	case "user":
		d.toolResults(line, out)
	case "result":
		d.result(line, out)
	case "command_lifecycle":
		d.lifecycle(line, out)
	case "rate_limit_event":
		d.limits(line, out)
	case "control_request":
		d.request(line, out)
	case "control_cancel_request":
		d.withdrawn(line, out)
	case "control_response", "tool_progress":
	default:
		out.Unknown(head.Type, line)
	}
}

// glance tells the bulk of the output by its opening, so that those lines are parsed only once.
func glance(line []byte) header {
	switch {
	case bytes.HasPrefix(line, []byte(`{"type":"assistant",`)):
		return header{"assistant"}
	case bytes.HasPrefix(line, []byte(`{"type":"user",`)):
		return header{"user"}
	}
	return header{}
}

func parseMessage(line []byte, kind string, out *agents.Output) (event messageEvent, ok bool) {
	if ok = out.Parse(line, &event); ok && event.Type != kind {
		out.Fault("an event has two types")
	}
	return event, ok
}

func (d *decoder) system(line []byte, out *agents.Output) {
	var head systemHeader
	if !out.Parse(line, &head) {
		return
	}
	var handle func(systemEvent, *agents.Output)
	switch head.Subtype {
	case "init":
		d.refuseRepeat(line, "init", out)
		handle = d.init
	case "api_retry":
		handle = d.retry
	case "permission_denied":
		handle = d.denied
	case "background_tasks_changed":
		handle = d.backgroundChanged
	case "hook_response":
		reportHook(line, out)
		return
	case "hook_started", "hook_progress", "task_started", "task_progress", "task_updated", "task_notification":
		// Any slow command or subagent is a task, and its tool call already shows how it goes.
		return
	default:
		out.Unknown("system/"+head.Subtype, line)
		return
	}
	var event systemEvent
	if out.Parse(line, &event) {
		out.Conversation(event.SessionID)
		handle(event, out)
	}
}

// reportHook tells of a hook that failed, as one may that needs what the sandbox closes.
func reportHook(line []byte, out *agents.Output) {
	var hook hookEvent
	if out.Parse(line, &hook) && hook.Outcome == "error" {
		out.Notice(strings.TrimSpace(fmt.Sprintf("The hook %s failed. %s", hook.Name, hook.Stderr)))
	}
}

func (d *decoder) refuseRepeat(line []byte, kind string, out *agents.Output) {
	sum := sha256.Sum256(line)
	if d.seen[sum] {
		out.Fault("the same %s event came twice", kind)
	}
	d.seen[sum] = true
}

func (d *decoder) init(event systemEvent, out *agents.Output) {
	if event.SessionID == "" {
		out.Fault("its init event names no session")
	}
	if !d.begun {
		d.checkMode(event, out)
		d.checkBridge(event, out)
		d.reportKey(event.KeySource, out)
	}
	d.begun = true
	d.open = true
}

func (d *decoder) retry(event systemEvent, out *agents.Output) {
	cause := event.Error
	if event.ErrorStatus != 0 {
		cause = fmt.Sprintf("HTTP %d", event.ErrorStatus)
	}
	out.Emit(task.Event{Kind: task.EventRetry, Text: fmt.Sprintf("Retrying after %s (%d of %d)", cause, event.Attempt, event.MaxRetries)})
	if event.ErrorStatus != http.StatusUnauthorized {
		d.rejected = 0
		return
	}
	d.rejected++
	out.Abort = d.rejected >= rejections
}

func (d *decoder) assistant(line []byte, out *agents.Output) {
	event, ok := parseMessage(line, "assistant", out)
	if !ok {
		return
	}
	out.Conversation(event.SessionID)
	if event.Parent == "" {
		d.open = true
	}
	if event.Error != "" || event.Message.Model == "<synthetic>" {
		// The CLI's own words about an API error, which the result repeats.
		if event.Parent == "" {
			d.apiError = event.Error
		}
		return
	}
	d.rejected = 0
	d.apiError = ""
	for _, block := range event.Message.Content {
		switch {
		case block.Type == "tool_use":
			d.calls[block.ID] = describeCall(d.turn, block.Name, block.Input)
			out.Tool(block.ID, d.calls[block.ID])
		case event.Parent != "":
			// A subagent's prose comes back as its tool call's output.
		case block.Type == "text":
			d.prose = append(d.prose, block.Text)
			out.Emit(task.Event{Kind: task.EventText, Text: block.Text})
		case block.Type == "thinking" && block.Thinking != "":
			out.Emit(task.Event{Kind: task.EventThinking, Text: block.Thinking})
		}
	}
}

func (d *decoder) toolResults(line []byte, out *agents.Output) {
	event, ok := parseMessage(line, "user", out)
	if !ok {
		return
	}
	out.Conversation(event.SessionID)
	if event.Parent == "" {
		d.noteCut(event)
	}
	if event.Replay {
		d.echoed(event.UUID, out)
	}
	for _, block := range event.Message.Content {
		call, known := d.calls[block.ToolUseID]
		if block.Type != "tool_result" || !known {
			continue
		}
		delete(d.calls, block.ToolUseID)
		switch {
		case call.Status == task.ToolDenied:
		case block.IsError && (withheld(d.turn.Mode, call.Name) || switchedOff(call.Name, string(block.Output))):
			call.Status = task.ToolDenied
			deny(block.ToolUseID, call, out)
		case block.IsError:
			call.Status = task.ToolFailed
		default:
			call.Status = task.ToolDone
		}
		call.Output = string(block.Output)
		out.Tool(block.ToolUseID, call)
	}
}

// End gives the one ending. A process may print several results, as when a
// background command finishes late, and is done only if the last work got one.
func (d *decoder) End(out *agents.Output) {
	switch {
	case d.failed:
	case d.rejected > 0:
		out.Fail(task.Failure{Reason: task.Auth, Message: "its key or sign-in was rejected (HTTP 401)"})
	case d.results == 0 || d.open:
	case len(d.commands) > 0:
		out.Fault("it ends before its last message was answered")
	case d.modelCalls == 0:
		out.Fail(task.Failure{Reason: task.AgentError, Message: "it answered by itself, without asking the model"})
	case !slices.Contains(wholeReplies, d.stopReason):
		out.Fail(agents.StoppedEarly(d.stopReason))
	default:
		out.Emit(task.Event{Kind: task.EventFinal, Text: d.answer})
	}
}
