package pi

import (
	"fmt"
	"strconv"
	"time"

	"drover/agents"
	"drover/convoy/task"
)

// decoder follows Pi's runs. One prompt may take several, from agent_start to
// agent_end each, with a retry or a compaction between them.
type decoder struct {
	turn agents.Turn

	named            bool
	state            state
	sent             int
	answered         map[string]bool
	runs             int
	running, between bool

	// replies counts the model's messages. The last is open until its message_end.
	replies          int
	open, streamed   bool
	last             message
	answer           string
	compactions      int
	overflowed       bool
	retryAt          time.Time
	provider         string
	calls            map[string]*call
	latestCall       string
	startupComplaint *task.Failure

	dialogs map[string]asked
	// steers have not yet been seen in the conversation. None is sent until the prompt has been.
	steers         []command
	prompted, over bool
}

func (d *decoder) Start(out *agents.Output) {
	out.Send(command{ID: openingID, Type: "get_state"})
}

func (d *decoder) Line(stream task.Stream, line []byte, out *agents.Output) {
	if stream == task.Stderr {
		d.stderr(string(line), out)
	}
	var head header
	if stream != task.Stdout || !out.Parse(line, &head) {
		return
	}
	switch head.Type {
	case "session":
		handle(line, out, d.session)
	case "response":
		handle(line, out, d.response)
	case "agent_start":
		d.startRun(out)
	case "agent_end":
		handle(line, out, d.endRun)
	case "agent_settled":
		d.between = false
		d.finish(out)
	case "message_start":
		handle(line, out, d.startMessage)
	case "message_update":
		handle(line, out, d.updateMessage)
	case "message_end":
		handle(line, out, d.endMessage)
	case "tool_execution_start":
		handle(line, out, d.startCall)
	case "tool_execution_end":
		handle(line, out, d.endCall)
	case "auto_retry_start":
		handle(line, out, d.retry)
	case "auto_retry_end":
		d.between = false
		d.askIfDone(out)
	case "compaction_start":
		d.between = true
		out.Notice("Compacting the conversation")
	case "compaction_end":
		handle(line, out, d.endCompaction)
	case "summarization_retry_scheduled":
		handle(line, out, showRetry)
	case "extension_ui_request":
		handle(line, out, d.uiRequest)
	case "extension_error":
		handle(line, out, showExtensionError)
	case "turn_start", "turn_end", "tool_execution_update", "queue_update", "entry_appended", "session_info_changed",
		"thinking_level_changed", "summarization_retry_attempt_start", "summarization_retry_finished":
	default:
		out.Unknown(head.Type, line)
	}
}

func handle[Event any](line []byte, out *agents.Output, take func(Event, *agents.Output)) {
	var event Event
	if out.Parse(line, &event) {
		take(event, out)
	}
}

// session takes the header of the JSON mode.
func (d *decoder) session(event sessionEvent, out *agents.Output) {
	if d.named {
		out.Fault("it has two session headers")
	}
	d.named = true
	out.Conversation(event.ID)
}

func (d *decoder) startRun(out *agents.Output) {
	switch {
	case !d.named:
		out.Fault("a run starts before the session is named")
	case d.running:
		out.Fault("a run starts inside another")
	}
	d.runs++
	d.running = true
	d.between = false
	d.last = message{}
}

func (d *decoder) endRun(event endEvent, out *agents.Output) {
	if !d.running {
		out.Fault("a run ends that never started")
	}
	d.running = false
	// An error inside Pi itself appears nowhere else.
	if n := len(event.Messages); n > 0 && event.Messages[n-1].ErrorMessage != "" {
		d.last = event.Messages[n-1]
	}
	d.askIfDone(out)
}

func (d *decoder) startMessage(event messageEvent, out *agents.Output) {
	if event.Message.Role != "assistant" {
		return
	}
	if d.open || !d.running {
		out.Fault("a message starts out of turn")
	}
	d.replies++
	d.open = true
	d.streamed = false
}

func (d *decoder) updateMessage(event updateEvent, out *agents.Output) {
	piece := task.Event{Key: fmt.Sprintf("%d/%d", d.replies, event.Update.Index), Text: event.Update.Delta}
	switch {
	case piece.Text == "":
		return
	case event.Update.Type == "text_delta":
		piece.Kind = task.EventText
		d.streamed = true
	case event.Update.Type == "thinking_delta":
		piece.Kind = task.EventThinking
	default:
		return
	}
	out.Emit(piece)
}

// endMessage has the only true stopReason: earlier events carry a placeholder.
func (d *decoder) endMessage(event messageEvent, out *agents.Output) {
	if event.Message.Role == "user" {
		d.userMessage(event.Message, out)
	}
	if event.Message.Role != "assistant" {
		return
	}
	if !d.open {
		out.Fault("a message ends that never started")
	}
	var content blocks
	out.Parse(event.Message.Content, &content)
	d.open = false
	d.last = event.Message
	d.answer = content.text()
	if d.last.StopReason != "error" {
		d.overflowed = false
		d.retryAt = time.Time{}
	}
	if !d.streamed && d.answer != "" {
		out.Emit(task.Event{Kind: task.EventText, Text: d.answer})
	}
	out.Usage(strconv.Itoa(d.replies), d.last.Usage.known())
}

func (d *decoder) retry(event retryEvent, out *agents.Output) {
	d.between = true
	if d.retryAt.IsZero() {
		showRetry(event, out)
		return
	}
	// The provider asked for a long wait. Unlike a signal, this lets Pi save the conversation.
	d.send("abort_retry", out)
}

func showRetry(event retryEvent, out *agents.Output) {
	text := fmt.Sprintf("Retrying after %s (%d of %d)", task.OneLine(event.ErrorMessage, 120), event.Attempt, event.MaxAttempts)
	out.Retry(text)
}

func (d *decoder) endCompaction(event compactionEvent, out *agents.Output) {
	d.compactions++
	out.Usage(fmt.Sprintf("compaction %d", d.compactions), event.Result.Usage.known())
	if event.ErrorMessage != "" {
		out.Notice(event.ErrorMessage)
	}
	d.between = event.WillRetry
	d.overflowed = event.Reason == "overflow" && !event.WillRetry
	d.askIfDone(out)
}
