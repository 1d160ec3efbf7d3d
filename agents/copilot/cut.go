package copilot

import (
	"encoding/json"
	"strings"
)

// cutReplies keeps the text of replies that reached the token limit. Copilot has
// the model go on, and then gives only the last piece as its message.
type cutReplies struct {
	// streaming is the reply under way, and earlier those that ended with no message.
	streaming, earlier strings.Builder
}

func (c *cutReplies) follow(event envelope) {
	if event.Agent != "" {
		return
	}
	var delta struct {
		Text string `json:"deltaContent"`
	}
	switch {
	case event.Type == "assistant.message_start":
		// A request that is tried again streams its reply again.
		c.streaming.Reset()
	case event.Type == "assistant.turn_end":
		c.earlier.WriteString(c.streaming.String())
		c.streaming.Reset()
	case json.Unmarshal(event.Data, &delta) == nil:
		c.streaming.WriteString(delta.Text)
	}
}

// dropFailed forgets the reply under way, whose request has failed.
func (c *cutReplies) dropFailed() { c.streaming.Reset() }

// take returns what belongs before the message that has just come.
func (c *cutReplies) take() string {
	text := c.earlier.String()
	c.earlier.Reset()
	c.streaming.Reset()
	return text
}
