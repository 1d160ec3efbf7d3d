package agy

import (
	"fmt"

	"drover/agents"
)

// The CLI gives its model only about the first 192,000 bytes of a message. It stores
// the whole and reports success, so nothing in a turn's output would show the loss.
const (
	maxMessage = 190_000
	// maxPrompt leaves room for what Drover puts around a prompt.
	maxPrompt = 180_000
)

// vetLength refuses a turn whose message the CLI would cut. A digest, review comments or a check's output may have made it that long.
func vetLength(turn agents.Turn) error {
	if size := len(withWorkspace(turn)); size > maxMessage {
		return fmt.Errorf("it would silently drop the end of this message, which has %d bytes where %d fit; send a shorter one, and attach the rest as a file", size, maxMessage)
	}
	return nil
}
