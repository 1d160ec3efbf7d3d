// Package practice is a scripted agent, for seeing the whole flow with no CLI
// and no key. It calls no model, but it is a real process that makes a real
// change, behind the same supervisor and validator as every other agent.
package practice

import (
	"cmp"

	"drover/agents"
	"drover/convoy/task"
)

// Command is the subcommand of drover that calls [Run].
const Command = "practice-agent"

// Adapter is the adapter for the practice agent.
type Adapter struct{}

// Info describes the practice agent.
func (Adapter) Info() agents.Info {
	return agents.Info{
		ID: "practice", Name: "Practice agent (scripted)", Program: "drover", Scripted: true,
		Modes: task.Modes(), PreferredMode: task.ModeFull,
	}
}

// Launch starts drover itself.
func (Adapter) Launch(agents.Turn) agents.Launch { return agents.Launch{Args: []string{Command}} }

// NewDecoder returns a decoder for one turn.
func (Adapter) NewDecoder(turn agents.Turn) agents.Decoder { return decoder{turn} }

// request is the one line that the agent reads. It answers in Drover's own events.
type request struct {
	Conversation string    `json:"conversation"`
	Prompt       string    `json:"prompt"`
	Mode         task.Mode `json:"mode"`
}

type decoder struct{ turn agents.Turn }

func (d decoder) Start(out *agents.Output) {
	prompt, _ := agents.SplitContext(d.turn.Prompt)
	out.Send(request{Conversation: cmp.Or(d.turn.Resume, d.turn.ID), Prompt: prompt, Mode: d.turn.Mode})
	out.CloseInput = true
}

func (decoder) Line(stream task.Stream, line []byte, out *agents.Output) {
	var event task.Event
	if stream != task.Stdout || !out.Parse(line, &event) {
		return
	}
	switch {
	case event.Kind == task.EventConversation:
		out.Conversation(event.Text)
	case event.Kind == task.EventText || event.Kind == task.EventFinal:
		out.Emit(task.Event{Kind: event.Kind, Text: event.Text})
	case event.Kind == task.EventTool && event.Tool != nil:
		out.Tool(event.Key, *event.Tool)
	default:
		out.Unknown(string(event.Kind), line)
	}
}

func (decoder) End(*agents.Output) {}
