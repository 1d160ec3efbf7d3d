package codex

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAProvidersReplyIsShownAsItsMessage(t *testing.T) {
	for message, shown := range map[string]string{
		`{"error":{"message":"No such model.","type":"invalid_request_error"}}`: "No such model.",
		`{"detail":"Another shape"}`: `{"detail":"Another shape"}`,
		"stream disconnected":        "stream disconnected",
	} {
		assert.Equal(t, shown, problem{Message: message}.failure().Message)
	}
}
