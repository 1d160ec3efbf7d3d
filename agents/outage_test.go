package agents

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"drover/convoy/task"
)

func TestATimeLimitThatIsSpentOnRetriesIsAnOutage(t *testing.T) {
	v := newValidator(Info{Name: "Codex"}, Turn{})
	v.observe(task.Event{Kind: task.EventRetry, Text: "Reconnecting"})
	verdict := v.verdict(Exit{Halt: HaltTimeout})
	assert.Equal(t, task.Timeout, verdict.Reason)
	assert.True(t, verdict.Outage)
	assert.False(t, v.verdict(Exit{Halt: HaltStop}).Outage)

	v.observe(task.Event{Kind: task.EventText, Text: "I am back."})
	assert.False(t, v.verdict(Exit{Halt: HaltTimeout}).Outage)
}

func TestAnErrorWithNoCodeIsAnOutageByItsWords(t *testing.T) {
	for message, want := range map[string]bool{
		"getaddrinfo ENOTFOUND api.example.test":                  true,
		"exception TypeError: fetch failed sending request":       true,
		`{"error":{"code":500,"message":"Backend failure"}}`:      true,
		`{"type":"overloaded_error"}`:                             true,
		"Error 500, Message: Backend failure., Status: INTERNAL":  true,
		"unexpected status 529":                                   true,
		"unexpected status 400: max_tokens must be below 500":     false,
		"the model test-model is unavailable on your plan":        false,
		"Incomplete response returned, reason: max_output_tokens": false,
	} {
		assert.Equal(t, want, SaysOutage(message), message)
	}
}
