package agy

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"drover/agents"
	"drover/convoy/lazy"
	"drover/convoy/task"
)

// These are matched only against the error carriers: the result's error, and
// stderr lines that are marked as errors.
var (
	authError = lazy.Regexp(`(?i)authentication (failed|required|expired)|UNAUTHENTICATED|(code|error) 401|` +
		`API key not valid|API_KEY_INVALID|` + missingKey)
	quotaError     = lazy.Regexp(`(?i)quota reached|RESOURCE_EXHAUSTED|(code|error) 429|credits balance is too low`)
	timeoutError   = regexp.MustCompile(`(?i)timeout waiting for response|print[ _]timeout`)
	interruptError = regexp.MustCompile(`(?i)\binterrupted\b|context canceled`)

	// markedError also takes the three lines that spoil a turn without being marked.
	markedError = regexp.MustCompile(`(?i)^error:|^\[agy\] print timeout after|terminating \d+ background task|` + missingKey)
)

const missingKey = `GEMINI_API_KEY environment variable is not set`

// errorLines gathers the error carriers on stderr.
type errorLines struct {
	// first is for the user; all is for matching.
	first, all string
	// structured is set by an AGY_ERROR line, which only a fresh failure prints.
	structured bool
}

func (e *errorLines) take(line string) {
	message := line
	facts := ""
	if payload, found := strings.CutPrefix(line, "AGY_ERROR:"); found {
		var report struct {
			Short  string `json:"short_error"`
			Status string `json:"status"`
			Code   int    `json:"error_code"`
			Reason string `json:"reason"`
		}
		// Every key is optional, and the line is an error even if it is unreadable.
		_ = json.Unmarshal([]byte(payload), &report)
		message = cmp.Or(report.Short, line)
		facts = fmt.Sprintf("%s code %d %s", report.Status, report.Code, report.Reason)
		e.structured = true
	} else if !markedError.MatchString(line) {
		return
	}
	e.first = cmp.Or(e.first, strings.TrimPrefix(strings.TrimPrefix(message, "error: "), "Error: "))
	if len(e.all) < 64<<10 {
		e.all += task.Clip(message, 4<<10) + " " + facts + "\n"
	}
}

// failure returns what went wrong, if anything did. The result, stderr and the
// exit status can each say so alone.
func (d *decoder) failure() (task.Failure, bool) {
	r := cmp.Or(d.result, &result{Status: "SUCCESS"})
	if r.Status == "SUCCESS" && r.Error == "" && r.FinishedReason == "" && d.stderr.all == "" {
		return task.Failure{}, false
	}
	if r.Status == "" {
		return task.Failure{Reason: task.Protocol, Message: "its result has no status"}, true
	}
	f := task.Failure{
		Reason:  task.AgentError,
		Message: cmp.Or(r.Error, d.stderr.first, "the turn ended as "+cmp.Or(r.FinishedReason, r.Status)),
	}
	carriers := r.Error + "\n" + r.FinishedReason + "\n" + d.stderr.all
	switch {
	case d.stale():
		f.Message = "it finished its answer, but repeats an earlier turn's error (" + r.Error + ")"
		f.Unresumable = true
	case authError().MatchString(carriers):
		f.Reason = task.Auth
	case quotaError().MatchString(carriers):
		f.Reason = task.Quota
	case timeoutError.MatchString(carriers):
		f.Reason = task.Timeout
	case r.Status == "INTERRUPTED" || interruptError.MatchString(carriers):
		f.Reason = task.Interrupted
	case agents.SaysOutage(carriers):
		f.Outage = true
	}
	return f, true
}

// stale recognises a known fault of the CLI: once a turn has failed, later good
// turns of that conversation can end with the old error.
func (d *decoder) stale() bool {
	return d.resumed() && d.answered && !d.stderr.structured && d.result != nil &&
		d.result.Status == "ERROR" && d.result.FinishedReason == "" && strings.TrimSpace(d.result.Response) != ""
}
