package pi

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"drover/agents"
	"drover/convoy/task"
)

// End judges the model's last message. Pi exits 0 whatever that holds.
func (d *decoder) End(out *agents.Output) {
	switch {
	case d.runs == 0 && d.startupComplaint != nil:
		out.Fail(*d.startupComplaint)
	case d.runs == 0 && d.answered["prompt"]:
		out.Fail(task.Failure{Reason: task.AgentError, Message: "the prompt was not passed to the model; an extension may have taken it"})
	case d.runs == 0 || d.running:
	case d.last.StopReason == "error":
		failure := classify(d.last.ErrorMessage)
		if failure.Reason == task.Quota {
			failure.ResetsAt = d.retryAt
		}
		if failure.Reason != task.AgentError || failure.Outage {
			failure.LimitScope.Provider = cmp.Or(d.provider, task.OneLine(d.state.Model.Provider, 80))
		}
		failure.Unresumable = d.overflowed && failure.Reason == task.AgentError
		out.Fail(failure)
	case d.last.StopReason == "aborted":
		out.Fail(task.Failure{Reason: task.Interrupted, Message: cmp.Or(d.last.ErrorMessage, "the turn was aborted")})
	case d.open || len(d.calls) > 0:
		out.Fault("a run ends in the middle of a message or a tool call")
	case d.last.StopReason == "length":
		out.Fail(agents.CutOff)
	case d.last.StopReason != "stop" || d.between:
	case d.last.RawStopReason == "" && d.last.Usage.known().Input == nil:
		// Older releases call a stream that broke off a stop. Its missing usage is the only sign.
		out.Fail(task.Failure{Reason: task.AgentError, Message: "the model's reply has no token count, so it may have broken off; newer releases of Pi can tell"})
	default:
		out.Emit(task.Event{Kind: task.EventFinal, Text: d.answer})
	}
}

// stderr keeps the reason why Pi would not start. It counts only if no run does.
func (d *decoder) stderr(line string, out *agents.Output) {
	line = strings.TrimPrefix(line, "Error: ")
	switch {
	case strings.HasPrefix(line, "No session found matching"), strings.HasPrefix(line, "Session found in different project"):
		d.startupComplaint = &task.Failure{Reason: task.AgentError, Message: line, Unresumable: true}
		// The second goes on to ask whether to fork the conversation.
		if !d.named {
			d.finish(out)
		}
	case signedOut.MatchString(line):
		d.startupComplaint = new(classify(line))
	}
}

var (
	signedOut = regexp.MustCompile(`^(No API key|No models available|Authentication failed for)`)
	// The status leads the message, or for Google stands in the JSON that is the message.
	httpStatus = regexp.MustCompile(`^(?:[\w ]+ \(|\{.*?\\?"code\\?": ?)?(\d{3})\b`)
	planLimit  = regexp.MustCompile(`^You have hit your \w+ usage limit`)
)

// classify types the text of one of Pi's error carriers, which have no codes.
func classify(text string) task.Failure {
	headline, _, _ := strings.Cut(text, "\n\n")
	failure := task.Failure{Reason: task.AgentError, Message: cmp.Or(headline, "no cause was given")}
	var status string
	if match := httpStatus.FindStringSubmatch(text); match != nil {
		status = match[1]
	}
	switch {
	case status == "401" || signedOut.MatchString(text):
		failure.Reason = task.Auth
	case status == "429" || status == "402" || planLimit.MatchString(text):
		failure.Reason = task.Quota
	case status != "":
		code, _ := strconv.Atoi(status) // It is three digits.
		failure.Outage = agents.OutageStatus(code)
	default:
		failure.Outage = agents.SaysOutage(headline)
	}
	return failure
}
