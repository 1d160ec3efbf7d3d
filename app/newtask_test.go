package app

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
)

const terms = "Google's consumer terms"

func TestEachAgentPreselectsItsMode(t *testing.T) {
	b, _ := withProject(t)
	b.command("Settings")
	b.pick("CLI's own settings", "Automatic")
	b.command("New task")
	b.Await("Claude Code Default model Default effort Full, sandboxed")
	b.pick("Claude Code", "Antigravity")
	b.Await("Antigravity Default model Default effort CLI's own settings")
	b.Await("Antigravity is not sandboxed by default")
	b.pick("Antigravity", "Claude Code")
	b.Await("Claude Code Default model Default effort Full, sandboxed")

	b.Tap("Project settings")
	b.pick("As in Settings", "Edit files")
	b.Tap("Save")
	b.command("New task")
	b.Await("Claude Code Default model Default effort Edit files")

	const prompt = `-x "$(id)" 設計 🎉`
	b.command("New task")
	b.Type(prompt)
	b.command("Send")
	turn := b.claude.Turn()
	assert.Equal(t, prompt, turn.Prompt)
	assert.Equal(t, "acceptEdits", turn.Flag("--permission-mode"))
	turn.Say("Reading the code.")
	b.Await("Reading the code.")
	assert.Empty(t, b.State().Drafts)
}

func TestAFirstTaskIsSandboxed(t *testing.T) {
	b, _ := withProject(t)
	b.claude.NameAsProvider()
	b.world.Must("modes", "default", "auto")
	b.Await("Full, sandboxed")
	b.Type("Change a")
	b.Tap("Start task")
	turn := b.claude.Turn()
	assert.Equal(t, "bypassPermissions", turn.Flag("--permission-mode"))
	assert.NotEmpty(t, turn.Getenv("HTTPS_PROXY"))
	turn.Write("a.txt", "changed\n")
	turn.Finish("Done.")
	b.Await("Review changes")
}

func TestAntigravityShowsItsTermsOnceAndAsksToEdit(t *testing.T) {
	b, _ := withProject(t)
	b.Type("Change a")
	assert.NotContains(t, b.Text(), terms)
	b.pick("Claude Code", "Antigravity")
	b.Await(terms)
	b.Tap("Start task")
	b.agy.Turn().RefuseWrite("a.txt")
	b.Await("Needs attention: permission denied")
	assert.Equal(t, task.ModeDefault, b.tasks()[0].Mode)

	b.Tap("Allow edits and continue")
	b.agy.Turn().Finish("Done.")
	b.Await("Not checked")
	assert.Equal(t, task.ModeEdit, b.tasks()[0].Mode)

	b.restart()
	b.command("New task")
	b.Await("Antigravity Default model Default effort CLI's own settings")
	assert.NotContains(t, b.Text(), terms)
}

func TestRefusedInputKeepsThePromptAndCreatesNothing(t *testing.T) {
	b, repo := withProject(t)
	b.command("Send")
	b.Await("Describe the task to start it.")

	b.Type("Fix the cart")
	require.NoError(t, os.Rename(repo, repo+"-moved"))
	b.Tap("Start task")
	assert.Contains(t, b.Text(), repo)
	assert.Contains(t, b.Text(), "Fix the cart")
	assert.Empty(t, b.tasks())

	require.NoError(t, os.Rename(repo+"-moved", repo))
	b.Tap("Start task")
	assert.Equal(t, "Fix the cart", b.claude.Turn().Prompt)
}

func TestABrokenAgentLeadsToItsSettings(t *testing.T) {
	b, _ := withProject(t)
	b.pick("Claude Code", "Antigravity")
	b.world.Drover("agents", "set", "agy", "--path", b.agy.Path+"-missing")
	b.Tap("Open Agents")
	b.Await("Antigravity Invalid configuration")

	b.TapIn(b.window.agents(), "Settings")
	b.replace(b.agy.Path)
	b.Await("Antigravity Available")
}
