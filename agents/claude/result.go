package claude

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"

	"drover/agents"
	"drover/convoy/task"
)

func (d *decoder) result(line []byte, out *agents.Output) {
	var event resultEvent
	if !out.Parse(line, &event) {
		d.released = true
		out.CloseInput = true
		return
	}
	defer d.releaseIfDone(out)
	d.refuseRepeat(line, "result", out)
	d.results++
	d.open = false
	d.rejected = 0
	out.Conversation(event.SessionID)
	d.reportUsage(event, out)
	reportCloud(event, out)
	if event.Denials != nil {
		for _, denial := range *event.Denials {
			deny(denial.ToolUseID, describeCall(d.turn, denial.ToolName, denial.Input), out)
		}
	}

	switch {
	case event.IsError == nil:
		out.Fault("its result does not say whether it is an error")
	case *event.IsError || !event.clean() || d.apiError != "":
		d.failed = true
		out.Fail(d.failure(event))
	case !d.begun:
		out.Fault("a result came with no init event before it")
	case event.SessionID == "" || event.Denials == nil:
		out.Fault("its result lacks the session or the list of denials")
	default:
		d.answer = strings.Join(d.cut, "") + event.Result
		d.stopReason = event.StopReason
		d.modelCalls += *cmp.Or(event.NumTurns, new(1))
	}
	d.prose = nil
	d.cut = nil
}

// noteCut sees each message to the model. After a reply that reached the token
// limit the CLI asks for the rest, and then gives only that as its result.
func (d *decoder) noteCut(event messageEvent) {
	content := event.Message.Content
	if len(content) == 1 && strings.HasPrefix(content[0].Text, "Output token limit hit.") {
		d.cut = append(d.cut, d.prose...)
	} else {
		d.cut = nil
	}
	d.prose = nil
}

// wholeReplies are the reasons that a finished reply gives. Older releases pass on none.
var wholeReplies = []string{"", "end_turn", "stop_sequence", "tool_use"}

// clean checks all that must agree with is_error being false. The subtype alone
// proves nothing: API errors say "success" too.
func (r resultEvent) clean() bool {
	return r.Subtype == "success" && cmp.Or(r.TerminalReason, "completed") == "completed" &&
		r.APIErrorStatus == 0 && len(r.Errors) == 0
}

func (d *decoder) failure(event resultEvent) task.Failure {
	f := task.Failure{
		Reason:  task.AgentError,
		Message: cmp.Or(strings.Join(event.Errors, "; "), event.Result, event.TerminalReason, event.Subtype, "no cause was given"),
	}
	switch {
	case event.APIErrorStatus == http.StatusUnauthorized || d.apiError == "authentication_failed" || d.apiError == "cloud_credential_error":
		f.Reason = task.Auth
	case event.APIErrorStatus == http.StatusTooManyRequests || d.apiError == "rate_limit" || d.apiError == "billing_error":
		f.Reason = task.Quota
		f.ResetsAt = d.resetsAt
		f.LimitScope = d.limitScope
	case strings.HasPrefix(event.TerminalReason, "aborted"):
		f.Reason = task.Interrupted
	case event.StartupFailure == "resume_target_not_found", event.TerminalReason == "prompt_too_long",
		!d.begun && strings.HasPrefix(f.Message, "No conversation found"):
		f.Unresumable = true
	// A failed connection has no status, and is called a server's error too.
	case agents.OutageStatus(event.APIErrorStatus), event.APIErrorStatus == 0 && d.apiError == "server_error":
		f.Outage = true
	}
	return f
}

func (d *decoder) reportUsage(event resultEvent, out *agents.Output) {
	tokens := event.Usage
	input := tokens.Input + tokens.CacheRead + tokens.CacheWritten
	if input == 0 && tokens.Output == 0 {
		// A failed turn reports zeros whatever it spent.
		return
	}
	usage := task.Usage{Input: &input, Output: &tokens.Output, Cached: &tokens.CacheRead}
	for _, model := range event.TurnCosts {
		usage = usage.Plus(task.Usage{CostUSD: model.Cost})
	}
	if event.TurnCosts == nil && d.turn.Resume == "" {
		// The running total is this attempt's own only in a new conversation.
		out.Usage("total cost", task.Usage{CostUSD: event.TotalCost})
	}
	out.Usage(strconv.Itoa(d.results), usage)
}
