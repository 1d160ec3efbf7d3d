package agents

import (
	"encoding/json"
	"fmt"

	jsonv2 "github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"drover/convoy/task"
)

// Decoder is a state machine over one CLI's wire format: a line goes in, and
// events and lines to send come out. Given the same lines it gives the same events.
type Decoder interface {
	// Start is called once, before any line.
	Start(out *Output)
	// Line takes one line that is not blank, without its ending, and valid only
	// during the call. The order of stdout against stderr is arbitrary.
	Line(stream task.Stream, line []byte, out *Output)
	// End is called once, after the last line.
	End(out *Output)
}

// Decider is a decoder whose CLI can wait for leave.
type Decider interface {
	// Decide tells the CLI the answer to an [Output.Ask]. It is called at most
	// once a key. If the CLI reports a refusal again, that must carry the same key.
	Decide(decision task.Decision, out *Output)
}

// Steerer is a decoder whose CLI takes messages during a turn.
type Steerer interface {
	// Steer sends a message, or reports false and sends nothing if it is too late.
	// [Output.Delivered] follows once the CLI's own record shows that message.
	Steer(message task.Steer, out *Output) bool
}

// Output collects what a decoder made of one line.
type Output struct {
	Events []task.Event
	// Input is written to the CLI's stdin in order, as it is.
	Input [][]byte
	// Mail holds the lines of [Output.Post].
	Mail [][]byte
	// CloseInput closes stdin after Input.
	CloseInput bool
	// Over says that the CLI has nothing left to do but exit. One that lingers is ended.
	Over bool
	// Abort ends the process now, because waiting cannot help.
	Abort bool
	// Caveat says what the evidence could not have shown. A ready verdict carries it.
	Caveat string
}

// acts reports whether there is more to do than to show events.
func (o *Output) acts() bool {
	return len(o.Input)+len(o.Mail) > 0 || o.CloseInput || o.Over || o.Abort
}

// Emit adds an event.
func (o *Output) Emit(e task.Event) { o.Events = append(o.Events, e) }

// Send writes message to the CLI as one line of JSON.
func (o *Output) Send(message any) {
	line, err := json.Marshal(message)
	if err != nil {
		o.Fault("a message for it could not be encoded: %v", err)
		o.Abort = true
		return
	}
	o.Input = append(o.Input, append(line, '\n'))
}

// Conversation reports the conversation that a line belongs to, if it names one.
func (o *Output) Conversation(id string) {
	if id != "" {
		o.Emit(task.Event{Kind: task.EventConversation, Text: id})
	}
}

// Notice shows the user a remark that decides nothing.
func (o *Output) Notice(text string) { o.Emit(task.Event{Kind: task.EventNotice, Text: Excerpt(text)}) }

// Retry reports that the CLI is trying a failed request again.
func (o *Output) Retry(text string) { o.Emit(task.Event{Kind: task.EventRetry, Text: text}) }

// Fail reports an error that the CLI put in one of its error carriers.
func (o *Output) Fail(f task.Failure) {
	f.Message = task.OneLine(f.Message, maxMessage)
	o.Emit(task.Event{Kind: task.EventFailure, Failure: &f})
}

// Fault reports output that breaks the CLI's own protocol. The text completes
// "Its output is not valid: …".
func (o *Output) Fault(format string, args ...any) {
	o.Fail(task.Failure{Reason: task.Protocol, Message: fmt.Sprintf(format, args...)})
}

// onePass reads as encoding/json does, but stops at the first error, and so need not read a line twice.
var onePass = jsonv2.JoinOptions(jsonv1.DefaultOptionsV1(), jsonv1.ReportErrorsWithLegacySemantics(false))

// Parse decodes a line into the struct that event points to, and reports a
// fault if it does not fit.
func (o *Output) Parse(line []byte, event any) bool {
	if jsonv2.Unmarshal(line, event, onePass) != nil {
		o.Fault("a line is not a well-formed event (%s)", task.OneLine(string(line[:min(len(line), 400)]), 80))
		return false
	}
	return true
}

// Unknown keeps a well-formed event whose type the decoder does not know.
func (o *Output) Unknown(kind string, line []byte) {
	if kind == "" {
		o.Fault("an event has no type")
		return
	}
	o.Emit(task.Event{Kind: task.EventUnknown, Key: task.OneLine(kind, 80), Text: Excerpt(string(line))})
}

// Tool reports the state of the tool call named by key.
func (o *Output) Tool(key string, call task.Tool) {
	call.Target = Excerpt(call.Target)
	call.Output = Excerpt(call.Output)
	o.Emit(task.Event{Kind: task.EventTool, Key: key, Tool: &call})
}

// Deny reports a refused operation. Reports with the same non-empty key are one denial.
func (o *Output) Deny(key string, d task.Denial) {
	d.Target = Excerpt(d.Target)
	o.Emit(task.Event{Kind: task.EventDenial, Key: key, Denial: &d})
}

// DenyTool is [Output.Deny] for a call whose permission is named after its tool.
func (o *Output) DenyTool(key string, call task.Tool) {
	o.Deny(key, task.Denial{Operation: call.Operation, Permission: call.Name, Target: call.Target})
}

// Ask forwards a permission request under a key that is not empty.
func (o *Output) Ask(key string, r task.Request) {
	o.Emit(task.Event{Kind: task.EventAsk, Key: key, Request: &r})
}

// Withdraw closes a request that the CLI has settled by itself.
func (o *Output) Withdraw(key string, r task.Request) {
	o.Emit(task.Event{Kind: task.EventDecision, Key: key, Request: &r, Decision: &task.Decision{Key: key, Allow: true, By: task.ByAgent}})
}

// Delivered reports that the CLI has taken in a steer.
func (o *Output) Delivered(id string) { o.Emit(task.Event{Kind: task.EventDelivered, Key: id}) }

// Usage reports spending. A report replaces an earlier one with the same key.
func (o *Output) Usage(key string, u task.Usage) {
	o.Emit(task.Event{Kind: task.EventUsage, Key: key, Usage: &u})
}

// Totals reports what the whole conversation has spent, which the next turn
// gets as [Turn.Spent].
func (o *Output) Totals(u task.Usage) {
	o.Emit(task.Event{Kind: task.EventTotals, Usage: &u})
}

// Limit reports how much of an allowance is left. A report replaces an earlier
// one of the same group and window.
func (o *Output) Limit(l task.Limit) {
	o.Emit(task.Event{Kind: task.EventLimit, Limit: &l})
}

const (
	maxMessage = 600
	maxExcerpt = 16 << 10
)

// Excerpt cuts text that is only for display; the journal keeps all of it.
func Excerpt(text string) string {
	if len(text) <= maxExcerpt {
		return text
	}
	kept := task.Clip(text, maxExcerpt)
	return fmt.Sprintf("%s\n… %d more bytes in Raw output", kept, len(text)-len(kept))
}
