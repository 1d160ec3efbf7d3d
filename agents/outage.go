package agents

import (
	"net/http"

	"drover/convoy/lazy"
	"drover/convoy/task"
)

// OutageStatus reports whether a provider's HTTP status says that the same request may work later.
func OutageStatus(status int) bool {
	serverError := status >= 500 && status <= 599 && status != http.StatusNotImplemented
	return serverError || status == http.StatusRequestTimeout
}

// outageMessage matches what system calls, HTTP libraries and providers' SDKs say of a failed connection or server.
var outageMessage = lazy.Regexp(`\b(ECONN(REFUSED|RESET|ABORTED)|ENOTFOUND|EAI_AGAIN|ETIMEDOUT|E(HOST|NET)UNREACH|UNAVAILABLE)\b|` +
	`(?i:connection (error|refused|reset|failed)|fetch failed|socket hang up|stream closed before|dial tcp|no such host|error sending request|request timed out|` +
	`\boverloaded|service unavailable|bad gateway|gateway time-?out|internal server error|\b(code|error|status)\W{1,4}5(00|0[2-4]|2\d)\b)`)

// SaysOutage is for an error carrier that has no code. It must never be given a model's or a tool's words.
func SaysOutage(message string) bool { return outageMessage().MatchString(message) }

// noteRetries keeps track of whether the CLI's last word from the model is a failed request.
func (v *validator) noteRetries(e task.Event) {
	switch {
	case e.Kind == task.EventRetry:
		v.retrying = true
	case e.Kind == task.EventTool, e.Kind == task.EventFinal:
		v.retrying = false
	case (e.Kind == task.EventText || e.Kind == task.EventThinking) && e.Text != "":
		v.retrying = false
	}
}

// outage returns the verdict on a turn that its provider failed.
func outage(reason task.Reason, detail string) task.Verdict {
	verdict := attention(reason, detail, "Its provider failed or could not be reached. Its work is kept. Continue in a while.")
	verdict.Outage = true
	return verdict
}
