package opencode

import (
	"cmp"
	"strings"

	"drover/agents"
	"drover/convoy/task"
)

// maxBroken is how many replies in a row may break off before the turn is ended.
// OpenCode would ask again for ever, with no pause, and each request is paid for.
const maxBroken = 5

// decoder follows OpenCode's steps, one for each model call. There is no final
// event: the turn's ending is its last step.
type decoder struct {
	turn agents.Turn
	// seen holds the ids of the steps' starts and ends, and of finished tool calls.
	seen map[string]bool

	// step is the message of the step under way, and reason why the last one ended.
	step, reason string
	texts        []string
	// broken counts the steps that broke off since the last whole one, or the last tool call.
	broken int

	// plugged says that plugin.js is loaded.
	plugged bool
	// provider is that of the last request to a model.
	provider string
	// servers holds the names of the MCP servers.
	servers []string
	// requests holds the last request for permission of each call, and steers
	// the ids of the messages that no model call has had yet.
	requests map[callID]string
	steers   []string

	failed bool
	// held is an error that only End can report: its cause may yet come on
	// stderr, or OpenCode may get past it.
	held *apiError
	// logged is the last cause on stderr, and lost says that the session was not found.
	logged string
	lost   bool
}

func (d *decoder) Start(out *agents.Output) {
	// OpenCode starts when stdin closes, and a restricted mode is nothing without the plugin.
	out.Input = [][]byte{[]byte(agents.AsPlainText(d.turn.Prompt))}
	out.CloseInput = !d.turn.Mode.Restricted()
}

func (d *decoder) ready(e event, out *agents.Output) {
	d.plugged = true
	d.servers = e.Servers
	out.CloseInput = true
}

func (d *decoder) Line(stream task.Stream, line []byte, out *agents.Output) {
	if stream == task.Stderr {
		d.stderr(string(line))
	}
	var head header
	if stream != task.Stdout || !out.Parse(line, &head) {
		return
	}
	handle, known := handlers[head.Type]
	var e event
	switch {
	case !known:
		out.Unknown(head.Type, line)
	case out.Parse(line, &e):
		out.Conversation(e.SessionID)
		handle(d, e, out)
	}
}

var handlers = map[string]func(*decoder, event, *agents.Output){
	"step_start":       (*decoder).startStep,
	"step_finish":      (*decoder).finishStep,
	"text":             (*decoder).text,
	"reasoning":        (*decoder).reasoning,
	"tool_use":         (*decoder).tool,
	"error":            (*decoder).reportError,
	"drover_session":   func(*decoder, event, *agents.Output) {},
	"drover_ready":     (*decoder).ready,
	"drover_unbridged": func(_ *decoder, e event, out *agents.Output) { out.BridgeMissing(e.Cause) },
	"drover_sign_in":   (*decoder).signedIn,
	"drover_ask":       (*decoder).ask,
	"drover_delivered": (*decoder).delivered,
	"drover_tool":      (*decoder).tool,
	"drover_subagent":  (*decoder).subagent,
	"drover_retry":     (*decoder).retry,
	"drover_elsewhere": (*decoder).elsewhere,
}

func (d *decoder) checkStep(e event, out *agents.Output) {
	switch {
	case e.SessionID == "" || e.Part.ID == "" || e.Part.MessageID == "":
		out.Fault("a step lacks its ids")
	case d.seen[e.Part.ID]:
		out.Fault("the same step came twice")
	}
	d.seen[e.Part.ID] = true
	out.Conversation(e.Part.SessionID)
}

func (d *decoder) startStep(e event, out *agents.Output) {
	d.checkStep(e, out)
	// A model call that is retried starts again under the same message.
	if d.step != "" && d.step != e.Part.MessageID && d.held == nil {
		out.Fault("a step starts before the last has finished")
	}
	d.step = e.Part.MessageID
	d.reason = ""
	d.texts = nil
}

func (d *decoder) finishStep(e event, out *agents.Output) {
	d.checkStep(e, out)
	if d.step != e.Part.MessageID {
		out.Fault("a step finishes that never started")
	}
	d.step = ""
	d.reason = e.Part.Reason
	out.Usage(e.Part.ID, e.Part.usage())
	if d.reason != "unknown" {
		d.broken = 0
		return
	}
	d.broken++
	if d.broken < maxBroken {
		out.Retry("Retrying after the model's reply broke off")
		return
	}
	d.failed = true
	out.Fail(agents.BrokeOff)
	out.Abort = true
}

func (d *decoder) text(e event, out *agents.Output) {
	if strings.TrimSpace(e.Part.Text) == "" {
		return
	}
	// Outside a step, the text is OpenCode's own.
	if e.Part.MessageID == d.step {
		d.texts = append(d.texts, e.Part.Text)
	}
	out.Emit(task.Event{Kind: task.EventText, Text: e.Part.Text})
}

func (d *decoder) reasoning(e event, out *agents.Output) {
	if e.Part.Text != "" {
		out.Emit(task.Event{Kind: task.EventThinking, Text: e.Part.Text})
	}
}

// subagent counts what a subagent spends and is refused. Its words come back as the output of a tool.
func (d *decoder) subagent(e event, out *agents.Output) {
	if e.Part.Type == "tool" {
		d.tool(e, out)
		return
	}
	out.Usage(e.Part.ID, e.Part.usage())
}

func (d *decoder) End(out *agents.Output) {
	switch {
	case d.failed:
	case d.held != nil:
		out.Fail(d.explainHeld())
	case d.lost && len(d.seen) == 0:
		out.Fail(task.Failure{Reason: task.AgentError, Message: "it has no record of it", Unresumable: true})
	case d.reason == "stop":
		out.Emit(task.Event{Kind: task.EventFinal, Text: strings.Join(d.texts, "\n\n")})
	case d.reason == "length":
		out.Fail(agents.CutOff)
	case d.reason != "tool-calls" && d.step == "" && len(d.seen) > 0:
		out.Fail(agents.StoppedEarly(cmp.Or(d.reason, "no reason given")))
	}
}
