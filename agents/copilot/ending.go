package copilot

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"drover/agents"
	"drover/convoy/task"
)

// Copilot's stream says only that a request to the model began. Why its reply
// ended is in the conversation's own file of events.
const (
	requestBegins = "assistant.turn_start"
	requestRecord = "session.usage_record"
)

// requests finds that file's record of the reply that gave the answer.
type requests struct {
	// first and last are the ids of the events that began the main agent's first and last request.
	first, last string
	// answeredBy is the provider's id of that reply. Some providers give every reply the same.
	answeredBy string
	// sawFile is set by any line of the file, and inLast while its lines are about the last request.
	sawFile, inLast bool
	answer          *replyRecord
}

type replyRecord struct {
	ID          string `json:"apiCallId"`
	Endpoint    string `json:"apiEndpoint"`
	InputTokens *int64 `json:"inputTokens"`
	Reason      string `json:"finishReason"`
	Filtered    bool   `json:"contentFilterTriggered"`
}

// wholeReplies are the reasons that providers give for a finished reply.
var wholeReplies = []string{"stop", "end_turn", "eos"}

// failure returns what is wrong with the reply as a last one, if anything.
func (r replyRecord) failure() (task.Failure, bool) {
	switch {
	case r.Filtered || r.Reason == "content_filter":
		return agents.Filtered, true
	case r.Reason == "length":
		return agents.CutOff, true
	case !slices.Contains(wholeReplies, strings.ToLower(r.Reason)):
		return agents.StoppedEarly(cmp.Or(r.Reason, "no reason given")), true
	case strings.HasSuffix(r.Endpoint, "/responses") && r.InputTokens == nil:
		// With that API, Copilot calls a stream that broke off a stop. Only its last event counts tokens.
		return agents.BrokeOff, true
	}
	return task.Failure{}, false
}

// SideFiles implements [agents.SideReader].
func (d *decoder) SideFiles() []agents.SideFile {
	files := []agents.SideFile{{Path: filepath.Join(d.turn.Folder, usageFile)}}
	if d.requests.first == "" {
		return files
	}
	return append(files, agents.SideFile{
		Path:    filepath.Join(home(d.turn), "session-state", cmp.Or(d.turn.Resume, d.turn.ID), "events.jsonl"),
		From:    d.requests.first,
		Holding: []string{`"type":"` + requestBegins + `"`, `"type":"` + requestRecord + `"`},
	})
}

// sideLine takes a line of either file. That of the usage is indented JSON.
func (d *decoder) sideLine(line []byte, out *agents.Output) {
	if bytes.HasPrefix(line, []byte(`{"type":`)) {
		d.requests.fileLine(line, out)
		return
	}
	d.usageJSON = append(d.usageJSON, line...)
}

func (r *requests) begin(event envelope) {
	if event.Agent == "" {
		r.first = cmp.Or(r.first, event.ID)
		r.last = event.ID
	}
}

// fileLine passes over a damaged line. If that was the deciding one, the turn lacks its evidence.
func (r *requests) fileLine(line []byte, out *agents.Output) {
	r.sawFile = true
	var event envelope
	if json.Unmarshal(line, &event) != nil {
		return
	}
	if event.Type == requestBegins && event.Agent == "" {
		r.inLast = event.ID == r.last
	}
	var record struct {
		Reply replyRecord `json:"usage"`
	}
	if event.Type != requestRecord || json.Unmarshal(event.Data, &record) != nil {
		return
	}
	switch {
	case event.Agent != "" && record.Reply.Filtered:
		out.Notice("A subagent's reply was stopped by the provider's content filter.")
	case event.Agent != "" && record.Reply.Reason == "length":
		out.Notice("A subagent's reply reached the model's token limit.")
	case event.Agent == "" && r.inLast && record.Reply.ID == r.answeredBy:
		r.answer = &record.Reply
	}
}

// judge fails a turn that Copilot calls a success, unless its last reply was whole.
// An earlier one that was cut off is no fault: Copilot had the model go on.
func (r *requests) judge(live bool, out *agents.Output) {
	switch {
	case r.answer != nil:
		if failure, bad := r.answer.failure(); bad {
			out.Fail(failure)
		}
	case live || r.sawFile:
		out.Fault("its file events.jsonl does not say how the model's last reply ended")
	default:
		out.Caveat = agents.RecordingCaveat
	}
}
