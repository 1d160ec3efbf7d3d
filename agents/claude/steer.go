package claude

import (
	"slices"

	"drover/agents"
	"drover/convoy/task"
)

func say(id, text string, out *agents.Output) {
	out.Send(userMessage{Type: "user", UUID: id, Message: promptBody{Role: "user", Content: agents.AsPlainText(text)}})
}

// Steer adds a message. It joins the turn after the running tool, or else gets an answer of its own.
func (d *decoder) Steer(message task.Steer, out *agents.Output) bool {
	if d.released {
		return false
	}
	d.unread[message.ID] = true
	say(message.ID, message.Text, out)
	return true
}

// echoed takes the CLI's record of a message that it has put to the model.
func (d *decoder) echoed(id string, out *agents.Output) {
	if d.unread[id] {
		delete(d.unread, id)
		d.open = true
		out.Delivered(id)
	}
}

func (d *decoder) lifecycle(line []byte, out *agents.Output) {
	var event lifecycleEvent
	if !out.Parse(line, &event) {
		return
	}
	out.Conversation(event.SessionID)
	if event.State == "queued" || event.State == "started" {
		d.commands[event.Command] = true
		return
	}
	delete(d.commands, event.Command)
	if d.unread[event.Command] {
		delete(d.unread, event.Command)
		d.releaseIfDone(out)
	}
}

type backgroundTask struct {
	Type string `json:"task_type"`
}

// backgroundChanged releases nothing: the end of a task starts a turn, which has a result.
func (d *decoder) backgroundChanged(event systemEvent, _ *agents.Output) { d.background = event.Tasks }

// releaseIfDone closes stdin, without which the CLI waits for more messages. Work
// in the background keeps it open, since that work and the turn after it may ask.
func (d *decoder) releaseIfDone(out *agents.Output) {
	busy := slices.ContainsFunc(d.background, func(t backgroundTask) bool { return t.Type == "local_agent" || t.Type == "local_bash" })
	if d.released || d.results == 0 || !d.failed && (d.open || busy || len(d.unread) > 0) {
		return
	}
	d.allowBridge(out)
	d.released = true
	out.CloseInput = true
}
