package app

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"drover/tests/fakeagy"
)

func TestALiveSessionIsChosenWatchedAndEnded(t *testing.T) {
	b, _ := withProject(t)
	b.world.NeedLinux()
	b.Type("Fix it")
	assert.NotContains(t, b.Text(), "Headless")
	b.pick("Claude Code", "Antigravity")
	b.pick("Headless", "Live (Alpha)")
	b.Tap("Start task")
	screen := fakeagy.Await(b.world, b.agy)
	screen.Idle()
	screen.Take()
	screen.Finish("Fixed.")
	b.Await("Not checked")
	assert.NotContains(t, b.Text(), "? for shortcuts")

	b.Tap("Terminal")
	b.Await("? for shortcuts")
	b.Await("Alpha: tested only")
	b.Tap("Open in terminal")
	b.Await("No terminal opened")
	b.Tap("End session")
	b.Await("No session")
	screen.AwaitEnd()

	b.pick("Live (Alpha)", "Headless")
	b.Tap("Ask for changes…")
	b.Type("Go on")
	b.Tap("Continue")
	turn := b.agy.Turn()
	assert.Equal(t, screen.ID, turn.Conversation)
	turn.Finish("Done.")
}
