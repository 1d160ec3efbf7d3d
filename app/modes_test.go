package app

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"drover/convoy/task"
)

func TestUnconfinedIsRefusedUntilAllowedAndThenMarked(t *testing.T) {
	b, _ := withProject(t)
	b.world.Must("modes", "default", "edit")
	b.Await("Edit files")
	b.Type("Change a")
	b.pick("Edit files", "Full, unconfined")
	b.Await("The mode “Full, unconfined” is off")
	assert.Contains(t, b.Text(), "Edit files")

	b.command("Settings")
	b.Tap("Allow the mode “Full, unconfined”")
	b.Tap("Allow")
	b.Until("the opt-in", func() bool { return b.Session.Agent("claude").Refuses(task.ModeFullUnconfined, "") == "" })
	b.command("New task")
	b.pick("Edit files", "Full, unconfined")
	b.Await("Unconfined: the agent can do all that you can")
	b.Tap("Start task")
	b.claude.Turn().Finish("Done.")
	b.Await("Unconfined · No changes")
	assert.Equal(t, task.ModeFullUnconfined, b.tasks()[0].Mode)

	b.command("New task")
	b.Await("Default effort Edit files")
	b.pick("Edit files", "Read and MCP")
	b.pick("Claude Code", "Antigravity")
	b.Await("Antigravity Default model Default effort Read and MCP")
}
