package codex

import (
	"cmp"
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"drover/agents"
	"drover/convoy/task"
)

// problem is an error in any of Codex's carriers.
type problem struct {
	Message string `json:"message"`
	Details string `json:"additionalDetails"`
	// Info is a word, or an object that holds an HTTP status under a word.
	Info json.RawMessage `json:"codexErrorInfo"`
}

func (p problem) String() string {
	// For a refused request, Codex passes on the provider's whole reply.
	var reply struct{ Error struct{ Message string } }
	_ = json.Unmarshal([]byte(p.Message), &reply)
	message := cmp.Or(reply.Error.Message, p.Message)
	if p.Details == "" {
		return cmp.Or(message, "no cause was given")
	}
	return message + " (" + p.Details + ")"
}

func (p problem) cause() (kind string, status int) {
	var detailed map[string]struct {
		Status int `json:"httpStatusCode"`
	}
	if json.Unmarshal(p.Info, &detailed) != nil {
		// A shape that is not known leaves the error untyped.
		_ = json.Unmarshal(p.Info, &kind)
	}
	for word, detail := range detailed {
		kind = word
		status = max(status, detail.Status)
	}
	return kind, status
}

// outageKinds are the kinds of error that a provider's server or the connection to it causes.
var outageKinds = []string{"serverOverloaded", "internalServerError", "httpConnectionFailed", "responseStreamConnectionFailed", "responseStreamDisconnected"}

func (p problem) failure() task.Failure {
	f := task.Failure{Reason: task.AgentError, Message: p.String()}
	switch kind, status := p.cause(); {
	case kind == "unauthorized" || status == http.StatusUnauthorized:
		f.Reason = task.Auth
	// The kinds are for usage, rate and three sorts of spend.
	case strings.HasSuffix(kind, "LimitExceeded") || status == http.StatusTooManyRequests:
		f.Reason = task.Quota
	case kind == "contextWindowExceeded":
		f.Unresumable = true
	case status != 0:
		f.Outage = agents.OutageStatus(status)
	default:
		f.Outage = slices.Contains(outageKinds, kind) || agents.SaysOutage(f.Message)
	}
	return f
}

// Other refusals to resume, such as for a thread that is open in a terminal, pass.
var lostThread = regexp.MustCompile(`^(no rollout found|invalid (session|thread) id)`)

// requestFailure reads an error response.
func requestFailure(m message) task.Failure {
	f := m.Error.failure()
	f.Unresumable = lostThread.MatchString(f.Message)
	if m.answers(methodLogin) {
		f.Reason = task.Auth
	}
	return f
}
