package app

import (
	"testing"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/assert"
)

func TestAnUpdateIsShownConfirmedFollowedAndTriedAgain(t *testing.T) {
	b := newBench(t)
	b.settleAgents()
	b.command("Agents")
	b.tapRow("claude", "Update")
	b.awaitRow("claude", b.claude.Path+" update")
	b.Click(b.window.agents().Row("claude"), "Run this command")
	b.awaitRow("claude", "Updating…")
	b.claude.Next().Exit(1)
	b.tapRow("claude", "Copy the command")
	assert.Equal(t, b.claude.Path+" update", fyne.CurrentApp().Clipboard().Content())
	b.tapRow("claude", "Try again")
	b.awaitRow("claude", "Run this command")
	b.Click(b.window.agents().Row("claude"), "Run this command")
	updater := b.claude.Next()
	updater.Print("Fetching the release")
	b.awaitRow("claude", "Fetching the release")

	b.claude.SetVersion("9.0.0")
	updater.Exit(0)
	b.awaitRow("claude", "to 9.0.0.")
	b.Await("Claude Code Available 9.0.0")
	assert.NotContains(t, b.row("claude"), "Try again")
	b.tapRow("claude", "Close")
	assert.NotContains(t, b.row("claude"), "Fetching the release")
}
