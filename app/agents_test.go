package app

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents/registry"
	"drover/convoy/task"
	"drover/tests/fakecli"
)

func TestEachRowCarriesItsOwnGuidance(t *testing.T) {
	b := newBench(t)
	b.settleAgents()
	b.claude.SetVersion("0.0.1")
	b.world.Drover("agents", "set", "copilot", "--path", b.agy.Path)
	b.command("Check agents")
	b.settleAgents()
	for _, adapter := range registry.All() {
		assert.Contains(t, b.Text(), adapter.Info().Name)
	}
	b.Await("Antigravity Available 1.1.15 · " + filepath.Join("~", "bin", "agy"))
	assert.Contains(t, b.row("agy"), "No version of Antigravity is certified")
	assert.Contains(t, b.row("claude"), "Invalid configuration")
	assert.Contains(t, b.row("claude"), "0.0.1 is too old")
	assert.Contains(t, b.row("copilot"), "is not ")
	b.Await("Pi Unavailable Not found in PATH or the usual folders. How to install Install Find CLI")
	assert.False(t, b.window.toast.layer.Visible())
}

func TestFindListsCandidatesAndStartsNone(t *testing.T) {
	b := newBench(t)
	b.world.Drover("agents", "set", "claude", "--path", "bin/claude")
	gate := b.gated(b.claude)
	b.command("Agents")
	b.tapRow("pi", "Find CLI")
	b.awaitRow("pi", "No candidate was found.")
	b.tapRow("claude", "Find CLI")
	b.awaitRow("claude", filepath.Join("~", "bin", "claude"))
	assert.Empty(t, gate.Probed())

	b.tapRow("claude", "Use and check")
	gate.Next().Exit(1)
	b.awaitRow("claude", "status 1")
	// The path is the same now, and is checked all the same.
	b.tapRow("claude", "Find CLI")
	b.tapRow("claude", "Use and check")
	gate.Next().Pass()
	b.Await("Claude Code Available")
	assert.Equal(t, b.claude.Path, b.Agent("claude").ConfiguredPath)
}

func TestACustomAgentIsAddedRemovedAndBroughtBack(t *testing.T) {
	b := newBench(t)
	b.command("Agents")
	b.Tap("Add another agent (ACP)")
	b.Type("My Goose")
	b.Press(fyne.KeyReturn)
	b.Await("Give the program's full path")
	b.Tap("A full path, or a name to look for")
	b.Type(`"` + b.claude.Path + `"`)
	b.Tap("Those that make it speak ACP, such as --acp")
	b.Type(`acp --dir=C:\x $HOME 'two words`)
	b.Press(fyne.KeyReturn)
	b.Await("A quote in the arguments is never closed")
	b.Type(`'`)
	b.Press(fyne.KeyReturn)
	b.Await("My Goose Available")
	want := &task.CustomAgent{ID: "my-goose", Name: "My Goose", Program: b.claude.Path, Args: []string{"acp", `--dir=C:\x`, "$HOME", "two words"}}
	assert.Equal(t, want, b.Agent("my-goose").Custom)
	assert.Empty(t, b.State().Drafts)

	b.tapRow("my-goose", "Settings")
	b.Tap("Remove agent")
	b.Until("the agent is gone", func() bool { return b.Agent("my-goose").Custom == nil })
	b.Tap("Undo")
	b.Await("My Goose Available")
	assert.Equal(t, want, b.Agent("my-goose").Custom)
}

func TestQuotaKeepsWindowsApartAndUnknownUnknown(t *testing.T) {
	b := newBench(t)
	b.settleAgents()
	b.command("Agents")
	b.tapRow("agy", "Ask for its quota")
	b.awaitRow("agy", "Quota unknown")

	b.agy.Reply("models", agyModels)
	b.agy.Reply("/usage", fmt.Sprintf(`{"status":"SUCCESS","num_turns":0,"command":{"name":"usage","data":{"groups":[
{"name":"Gemini","buckets":[{"window":"5h","remaining_fraction":0.72,"reset_time":%q},{"window":"weekly","remaining_fraction":0}]},
{"name":"Others","buckets":[{"window":"weekly"},{"window":"5h","remaining_fraction":0.1,"reset_time":"2020-01-15T12:00:00Z"}]}]}}}`,
		time.Now().Add(time.Hour).Format(time.RFC3339)))
	b.tapRow("agy", "Refresh")
	for _, want := range []string{"Gemini, 5h 72% left · resets", "Gemini, weekly 0% left", "Others, weekly unknown", "Others, 5h unknown · was reset"} {
		assert.Contains(t, b.Text(), want)
	}
	assert.NotContains(t, b.row("claude"), "uota")
}

func TestAnExtraFolderFindsAnAgent(t *testing.T) {
	b := newBench(t)
	pi := fakecli.Install(b.world, "pi")
	b.settleAgents()
	folder := filepath.Dir(pi.Copy("pi"))
	require.NoError(t, os.Remove(pi.Path))
	b.command("Check agents")
	b.Await("Pi Unavailable")

	b.Tap("Where Drover looks")
	b.Await("Searched, in order")
	b.Await(" · " + filepath.Join("~", "bin") + " · ")
	b.Tap("A folder that holds a CLI, or a tool that one needs")
	b.Type("copies")
	b.Press(fyne.KeyReturn)
	b.Await(`"copies" is not a full path`)
	b.replace(folder)
	b.Press(fyne.KeyReturn)
	b.Await("Pi Available")
	b.Tap("Remove")
	b.Await("Pi Unavailable")

	if runtime.GOOS != "windows" {
		b.world.Write(filepath.Join(b.world.Home, ".profile"), "export PATH=\"$PATH:"+folder+"\"\n")
		b.Tap("Import from my shell")
		b.Await("from your login shell")
		b.Await("Pi Available")
	}
}
