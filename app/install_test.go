package app

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnUpdateIsShownConfirmedAndFollowed(t *testing.T) {
	b := newBench(t)
	b.settleAgents()
	b.command("Agents")
	b.tapRow("claude", "Update")
	b.awaitRow("claude", b.claude.Path+" update")
	b.Click(b.window.agents().Row("claude"), "Run this command")
	updater := b.claude.Next()
	updater.Print("Fetching the release")
	b.awaitRow("claude", "Fetching the release")

	b.claude.SetVersion("9.0.0")
	updater.Exit(0)
	b.awaitRow("claude", "to 9.0.0.")
	b.Await("Claude Code Available 9.0.0")
	b.tapRow("claude", "Close")
	assert.NotContains(t, b.row("claude"), "Fetching the release")
}
