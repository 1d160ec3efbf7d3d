package acp

import (
	"encoding/json"
	"strconv"

	sdk "github.com/coder/acp-go-sdk"

	"drover/agents"
	"drover/convoy/task"
)

func (d *decoder) update(params json.RawMessage, line []byte, out *agents.Output) {
	// The SDK's union refuses the kinds that it does not know, so look first.
	var note struct {
		SessionID sdk.SessionId   `json:"sessionId"`
		Update    json.RawMessage `json:"update"`
	}
	var head struct {
		Kind string `json:"sessionUpdate"`
	}
	if !out.Parse(params, &note) || !out.Parse(note.Update, &head) {
		return
	}
	// Deferred, since this very update may be the model's first answer.
	defer d.name(note.SessionID, out)
	if d.phase < prompting {
		// Loading a session replays its history.
		return
	}
	switch head.Kind {
	case "agent_message_chunk", "agent_thought_chunk":
		var chunk sdk.SessionUpdateAgentMessageChunk
		if out.Parse(note.Update, &chunk) {
			d.text(chunk, head.Kind == "agent_thought_chunk", out)
		}
	case "tool_call", "tool_call_update":
		var change sdk.ToolCallUpdate
		if out.Parse(note.Update, &change) {
			d.keep(out)
			d.toolCall(change, head.Kind == "tool_call", out)
		}
	case "usage_update":
		var usage sdk.SessionUsageUpdate
		if out.Parse(note.Update, &usage) {
			d.cost(usage.Cost, out)
		}
		if d.quirks.Metered != nil {
			d.quirks.Metered()
		}
	case "notice":
		var notice sdk.SessionUpdateNotice
		if out.Parse(note.Update, &notice) {
			out.Notice(notice.Title)
		}
	case "user_message_chunk", "plan", "plan_update", "plan_removed", "available_commands_update", "current_mode_update",
		"config_option_update", "session_info_update", "compaction_update", "compaction_summary_chunk", "prompt_suggestions_update":
		// These serve an editor's controls.
	default:
		out.Unknown(head.Kind, line)
	}
}

func (d *decoder) text(update sdk.SessionUpdateAgentMessageChunk, thought bool, out *agents.Output) {
	if update.Content.Text == nil {
		return
	}
	chunk := Chunk{Text: update.Content.Text.Text, Thought: thought, Meta: update.Meta}
	if id := update.MessageId; id != nil && !thought {
		chunk.Restart = *id != d.messageID
		d.messageID = *id
	}
	if d.quirks.Chunk != nil {
		d.quirks.Chunk(&chunk, out)
	}
	if chunk.Restart {
		d.newMessage()
	}
	if chunk.Text == "" {
		return
	}
	event := task.Event{Kind: task.EventThinking, Key: "thought " + strconv.Itoa(d.messages), Text: chunk.Text}
	if !thought {
		event.Kind = task.EventText
		event.Key = "message " + strconv.Itoa(d.messages)
		d.answer.WriteString(chunk.Text)
		d.keep(out)
	}
	out.Emit(event)
}

func (d *decoder) newMessage() {
	d.messages++
	d.answer.Reset()
}
