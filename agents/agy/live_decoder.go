package agy

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"drover/agents"
	"drover/convoy/task"
)

// liveDecoder judges a live turn by the conversation's database. The screen
// only says when the CLI is idle: nothing on it can make a turn succeed.
type liveDecoder struct {
	turn         agents.Turn
	conversation string
	record       record
	// intake is the index of the prompt's row, or -1 before it.
	intake int
	// untyped counts the steers that are on their way to the screen, and awaited
	// holds the messages that were typed and have no row yet.
	untyped int
	awaited []Sent
	over    bool
}

func newLiveDecoder(turn agents.Turn) *liveDecoder {
	return &liveDecoder{turn: turn, record: record{}, intake: -1}
}

func (d *liveDecoder) Start(out *agents.Output) { out.Send(task.Steer{Text: withWorkspace(d.turn)}) }

func (d *liveDecoder) Steer(message task.Steer, out *agents.Output) bool {
	if len(message.Text) > maxMessage {
		return false
	}
	if !d.over {
		d.untyped++
		out.Send(message)
	}
	return !d.over
}

func (d *liveDecoder) Line(stream task.Stream, line []byte, out *agents.Output) {
	var report Report
	switch {
	case stream != task.Stdout || !out.Parse(line, &report):
	case report.Event == Opened:
		d.conversation = report.Conversation
		out.Conversation(report.Conversation)
	case report.Event == Typed && report.Message != nil:
		// A prompt that is typed again, after a relaunch, is still one message.
		d.awaited = append(slices.DeleteFunc(d.awaited, func(s Sent) bool { return s.ID == report.Message.ID }), *report.Message)
		if report.Message.ID != "" {
			d.untyped = max(d.untyped-1, 0)
		}
	case report.Event == Recorded && report.Row != nil:
		d.row(report.Conversation, *report.Row, out)
	case report.Event == Quiet:
		d.quiet(report, out)
	case report.Event == Held:
		out.Notice(waitsFor[report.Trouble] + " The Terminal tab shows it; open it in a terminal to answer.")
	case report.Event == GaveUp:
		d.giveUp(report, out)
	default:
		out.Unknown(report.Event, line)
	}
}

var waitsFor = map[Trouble]string{
	NeedsTrust:    "Antigravity asks whether to trust the worktree.",
	NeedsApproval: "Antigravity asks for approval.",
	NeedsSignIn:   "Antigravity is not signed in.",
	UnknownScreen: "Antigravity shows a screen that Drover does not know.",
}

func (d *liveDecoder) row(conversation string, row Row, out *agents.Output) {
	own := conversation == d.conversation
	if d.over {
		out.Fault("its record went on after it had settled")
		return
	}
	if own && d.intake < 0 {
		d.confirm(row, out)
	}
	if d.intake < 0 || own && row.Index <= d.intake {
		return
	}
	old := d.record.put(conversation, row)
	key := strconv.Itoa(row.Index)
	if !own {
		key = conversation + "/" + key
	}
	if row.Usage.reported() {
		out.Usage(key, row.Usage.shared())
	}
	switch {
	case row.Type == ToolRow:
		d.tool(key, row, own, out)
	case !own || !row.Finished():
	case row.Type == UserRow && !old.Finished() && !d.confirm(row, out):
		out.Notice("Typed in the terminal: " + row.Text)
	case row.Type == AssistantRow && row.Text != old.Text:
		out.Emit(task.Event{Kind: task.EventText, Key: key, Text: strings.TrimPrefix(row.Text, old.Text)})
	case row.Type == ErrorRow && !old.Finished():
		out.Retry("A model call failed; Antigravity may retry it")
	}
}

// confirm takes a row as the receipt of one message.
func (d *liveDecoder) confirm(row Row, out *agents.Output) bool {
	at := slices.IndexFunc(d.awaited, func(s Sent) bool { return s.ShownBy(row) })
	if at < 0 {
		return false
	}
	if id := d.awaited[at].ID; id != "" {
		out.Delivered(id)
	} else {
		d.intake = row.Index
	}
	d.awaited = slices.Delete(d.awaited, at, at+1)
	return true
}

func (d *liveDecoder) call(row Row) task.Tool {
	s := step{Type: "tool", ToolName: row.Tool}
	s.Tool.Parameters = row.Arguments
	s.Tool.Output = row.Text
	switch {
	case row.Status == RowDone:
		s.State = "DONE"
	case row.Finished():
		s.State = "ERROR"
		s.Tool.Error.Message = cmp.Or(row.Error, row.Text)
	}
	call := s.call(d.turn)
	if row.Status == RowCancelled {
		call.Status = task.ToolDenied
	}
	return call
}

func (d *liveDecoder) tool(key string, row Row, shown bool, out *agents.Output) {
	call := d.call(row)
	if shown {
		out.Tool(key, call)
	}
	unguarded(d.turn.Mode, call, out)
	if call.Status == task.ToolDenied {
		out.Deny(key, denialOf(call))
	}
	if row.Tool == "invoke_subagent" && row.Status == RowDone && len(row.Children) == 0 {
		d.giveUp(Report{Trouble: UnknownSchema, Detail: "a step launches subagents, and names none"}, out)
	}
}

func (d *liveDecoder) quiet(report Report, out *agents.Output) {
	last := d.record.last(d.conversation)
	failed, stopped := d.record.failure(d.conversation)
	switch {
	case d.over, d.untyped > 0:
		return
	case report.Error != "" && (last.Type == 0 || last.Type == UserRow):
		out.Fail(modelFailure(report.Error))
	case d.intake < 0, len(d.awaited) > 0 && !report.Long:
		return
	case d.record.complete(d.conversation, 0):
		out.Emit(task.Event{Kind: task.EventFinal, Text: last.Text})
	case stopped:
		d.stoppedAt(failed, out)
	case !report.Long || !d.hopeless(last, out):
		return
	}
	d.over = true
	out.CloseInput = true
	out.Over = true
}

func (d *liveDecoder) stoppedAt(row Row, out *agents.Output) {
	switch {
	case row.Type == ErrorRow:
		out.Fail(modelFailure(cmp.Or(row.Text, row.Error)))
	case row.Type == ToolRow && d.call(row).Status == task.ToolDenied:
		// The denial has been reported.
	case row.Status == RowInterrupted, row.Status == RowCancelled:
		out.Fail(task.Failure{Reason: task.Interrupted, Message: "the turn was interrupted in its terminal"})
	case row.Type == AssistantRow && row.Error != "":
		out.Fail(modelFailure(row.Error))
	default:
		out.Fail(task.Failure{Reason: task.AgentError, Message: "its last step failed, and no answer followed"})
	}
}

// hopeless ends a turn that has long been idle, unless a tool or a subagent may still wake it.
func (d *liveDecoder) hopeless(last Row, out *agents.Output) bool {
	for _, child := range slices.Sorted(maps.Keys(d.record)) {
		if row, stopped := d.record.failure(child); stopped {
			d.stoppedAt(row, out)
			return true
		}
	}
	switch {
	case last.Type == AssistantRow && last.Status == RowDone && last.Calls == 0 && !last.answers() && len(d.record) == 1:
		out.Emit(task.Event{Kind: task.EventFinal})
	case last.Finished() && !slices.Contains([]int{UserRow, AssistantRow, ToolRow, NoticeRow}, last.Type):
		out.Fault("its conversation ends in a step of type %d, which Drover does not know", last.Type)
	default:
		return false
	}
	return true
}

func modelFailure(message string) task.Failure {
	f := task.Failure{Reason: task.AgentError, Message: cmp.Or(message, "a model call failed"), Outage: agents.SaysOutage(message)}
	if authError().MatchString(message) {
		f.Reason = task.Auth
	} else if quotaError().MatchString(message) {
		f.Reason = task.Quota
	}
	return f
}

func (d *liveDecoder) giveUp(report Report, out *agents.Output) {
	d.over = true
	out.Abort = true
	f := task.Failure{Reason: task.Protocol}
	switch report.Trouble {
	case NeedsApproval:
		denial := task.Denial{Operation: task.OpOther, Permission: "approval in its terminal"}
		if row := d.record.last(d.conversation); row.Type == ToolRow && !row.Finished() {
			denial = denialOf(d.call(row))
		}
		out.Deny("unanswered", denial)
		return
	case NeedsSignIn:
		f = task.Failure{Reason: task.Auth, Message: "its screen asks you to sign in"}
	case NeedsTrust:
		f = task.Failure{Reason: task.AgentError, Message: "nobody answered its question whether to trust the worktree"}
	case PaneLost:
		f = modelFailure(report.Error)
		if report.Error == "" {
			f = task.Failure{Reason: task.Interrupted, Message: "its live session ended during the turn"}
		}
	case NoConversation:
		f.Message = "its database is gone"
		f.Unresumable = true
	case NoIntake:
		f.Message = "the message was typed, but its database does not show it, so it is unconfirmed and was not sent again"
	case UnknownSchema:
		f.Message = "its conversation database has a layout that Drover does not know (" + report.Detail + "); run the task headless"
	default:
		f.Message = "its screen never became one that Drover knows; run the task headless"
	}
	out.Fail(f)
}

func (d *liveDecoder) End(*agents.Output) {}
