package opencode

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"drover/agents"
	"drover/convoy/lazy"
	"drover/convoy/task"
)

// longestWait is the most that a turn waits to retry. OpenCode would sleep
// through any Retry-After; its own back-off stays well below this.
const longestWait = 2 * time.Minute

const contextOverflow = "ContextOverflowError"

var (
	// A retry carries the provider's message, but not its status.
	limitMessage = lazy.Regexp(`(?i)rate.?limit|too many requests|quota|usage (limit|exceeded)|limit (reached|exceeded)|resource.{0,10}exhausted`)
	loggedCause  = lazy.Regexp(`^timestamp=\S+ level=ERROR .*?\bmessage=failed .*?\berror=("(?:[^"\\]|\\.)*")`)
)

func (d *decoder) fail(f task.Failure, out *agents.Output) {
	if f.Reason == task.Quota || f.Reason == task.Auth || f.Outage {
		f.LimitScope = d.limitScope()
	}
	d.failed = true
	out.Fail(f)
}

func (d *decoder) reportError(e event, out *agents.Output) {
	f := task.Failure{Reason: task.AgentError, Message: e.Error.message()}
	switch name, status := e.Error.Name, e.Error.Data.StatusCode; {
	case name == "UnknownError" || name == contextOverflow:
		d.held = cmp.Or(d.held, &e.Error)
		return
	case name == "ProviderAuthError" || status == http.StatusUnauthorized:
		f.Reason = task.Auth
	case status == http.StatusTooManyRequests || status == http.StatusPaymentRequired:
		f.Reason = task.Quota
	case name == "MessageAbortedError":
		f.Reason = task.Interrupted
	// A failed connection has no status.
	case agents.OutageStatus(status), status == 0 && e.Error.Data.Retryable:
		f.Outage = true
	}
	d.fail(f, out)
}

func (e apiError) message() string { return cmp.Or(e.Data.Message, e.Name, "no cause was given") }

func (d *decoder) explainHeld() task.Failure {
	f := task.Failure{Reason: task.AgentError, Message: d.held.message()}
	if d.held.Name == contextOverflow {
		// OpenCode compacts the conversation and goes on, if it can.
		f.Unresumable = d.reason != "stop"
		return f
	}
	if strings.HasPrefix(f.Message, "Unexpected server error") {
		f.Message = cmp.Or(d.logged, f.Message)
	}
	f.Outage = agents.SaysOutage(f.Message)
	switch name, cause, _ := strings.Cut(d.logged, ": "); name {
	case "ProviderNoProvidersError":
		f.Reason = task.Auth
		f.Message = "no provider is signed in"
	case "ProviderModelNotFoundError":
		f.Message = "it does not know the model, or is not signed in to its provider (" + cause + ")"
	}
	return f
}

func (d *decoder) stderr(line string) {
	d.lost = d.lost || line == "Error: Session not found"
	if match := loggedCause().FindStringSubmatch(line); match != nil {
		d.logged, _ = strconv.Unquote(match[1])
	}
}

func (d *decoder) retry(e event, out *agents.Output) {
	cause := task.OneLine(e.Retry.Message, 300)
	if e.Retry.WaitMS <= float64(longestWait.Milliseconds()) {
		out.Retry(fmt.Sprintf("Retrying after %s (attempt %d)", cause, e.Retry.Attempt))
		return
	}
	f := task.Failure{Reason: task.Quota, Message: cause, ResetsAt: time.UnixMilli(int64(e.Retry.Next)).UTC()}
	if !limitMessage().MatchString(cause) {
		f = task.Failure{Reason: task.AgentError, Outage: true, Message: fmt.Sprintf("its provider asks it to wait %.0f minutes: %s", e.Retry.WaitMS/60_000, cause)}
	}
	d.fail(f, out)
	out.Abort = true
}

func (d *decoder) elsewhere(e event, out *agents.Output) {
	d.fail(task.Failure{Reason: task.AgentError, Message: "it belongs to another folder, " + e.Directory, Unresumable: true}, out)
	out.Abort = true
}
