package agy

import (
	"strconv"
	"strings"

	"drover/agents"
	"drover/convoy/task"
)

type decoder struct {
	turn agents.Turn
	// live is set for the recording of a live turn.
	live   *liveDecoder
	begun  bool
	result *result
	// firstStep is the index of this turn's user_input, or -1 before it.
	firstStep int
	// usages holds the last usage seen for each step.
	usages map[int]Tokens
	// answered is true from a finished answer until anything else happens.
	answered bool
	last     lastAnswer

	// lastCalls holds the latest call of each kind that ended with no output:
	// a refused step can look like that.
	lastCalls map[task.Operation]keyedCall
	// named lists the permissions that a refused step has already been reported for.
	named   []string
	refused []string
	stderr  errorLines
}

type keyedCall struct {
	key  string
	call task.Tool
}

func (d *decoder) Start(out *agents.Output) {
	out.Send(userMessage{Event: "user", Message: promptBody{Content: withWorkspace(d.turn)}})
	out.CloseInput = true
}

func (d *decoder) Line(stream task.Stream, line []byte, out *agents.Output) {
	if stream == task.Stderr {
		d.noteRefusal(string(line))
		d.stderr.take(string(line))
		return
	}
	var head header
	if !out.Parse(line, &head) {
		return
	}
	if d.live == nil && !d.begun && d.turn.Worktree == "" && strings.HasPrefix(head.Event, reportPrefix) {
		d.live = newLiveDecoder(d.turn)
	}
	if d.live != nil {
		d.live.Line(stream, line, out)
		return
	}
	if head.Event != "init" && head.Event != "step_update" && head.Event != "result" {
		out.Unknown(head.Event, line)
		return
	}
	var event envelope
	switch {
	case !out.Parse(line, &event):
	case d.result != nil:
		out.Fault("a %s event came after the result", head.Event)
	case head.Event == "init":
		d.init(event.Conversation, out)
	case head.Event == "step_update" && event.Step != nil:
		d.step(*event.Step, line, out)
	case head.Event == "result" && event.Result != nil:
		d.result = event.Result
		out.Conversation(d.result.Conversation)
		out.Over = true
	default:
		out.Fault("a %s event has no payload", head.Event)
	}
}

func (d *decoder) init(conversation string, out *agents.Output) {
	if d.begun {
		out.Fault("it has two init events")
	}
	if conversation == "" {
		out.Fault("its init event names no conversation")
	}
	d.begun = true
	out.Conversation(conversation)
}

func (d *decoder) step(s step, line []byte, out *agents.Output) {
	if !d.begun {
		out.Fault("a step came before the init event")
	}
	out.Conversation(s.Conversation)
	if s.Usage.reported() {
		if d.usages == nil {
			d.usages = map[int]Tokens{}
		}
		d.usages[s.Index] = s.Usage
	}
	d.last.take(s)
	key := strconv.Itoa(s.Index)
	switch s.Type {
	case "user_input":
		d.firstStep = s.Index
		d.answered = false
	case "agent_response":
		d.answered = s.State == "DONE"
		if s.Text != "" {
			out.Emit(task.Event{Kind: task.EventText, Key: key, Text: s.Text})
		}
	case "tool", "subagent":
		d.answered = false
		d.tool(key, s.call(d.turn), out)
	case "error_message":
		d.answered = false
		out.Retry("A model call failed; Antigravity may retry it")
	case "system_message", "checkpoint", "finish":
		// These carry nothing to show.
	default:
		out.Unknown("step/"+s.Type, line)
	}
}

func (d *decoder) End(out *agents.Output) {
	d.reportUsage(out)
	d.reportRefusals(out)
	if failure, failed := d.failure(); failed {
		out.Fail(failure)
		return
	}
	switch {
	case d.result == nil:
	case !d.begun:
		out.Fault("a successful result came with no init event before it")
	case d.result.Conversation == "":
		out.Fault("its result names no conversation")
	default:
		out.Emit(task.Event{Kind: task.EventFinal, Text: d.answer(out)})
	}
}

func (d *decoder) reportUsage(out *agents.Output) {
	observed := false
	for index, usage := range d.usages {
		// Steps below this turn's user_input would be a replay of earlier turns.
		if index >= d.firstStep {
			out.Usage(strconv.Itoa(index), usage.shared())
			observed = true
		}
	}
	if !observed && !d.resumed() && d.result != nil && d.result.Usage.reported() {
		out.Usage("total", d.result.Usage.shared())
	}
}

// resumed also knows a recording of a later turn that was not said to be one.
func (d *decoder) resumed() bool {
	return d.turn.Resume != "" || d.result != nil && d.result.Turns > 1
}
