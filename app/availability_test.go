package app

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"drover/app/session/sessiontest"
	"drover/convoy/task"
	"drover/tests/fakecli"
)

// gated holds a fake's later probes, once the checks of the launch have ended.
func (b *bench) gated(cli *fakecli.CLI) *fakecli.Gate {
	b.settleAgents()
	return cli.Gate()
}

// settleAgents returns when the engine runs no check, and the window knows.
func (b *bench) settleAgents() {
	b.world.T.Helper()
	b.Settle()
	settled, err := b.world.Client().SettledAgents(b.world.Ctx)
	assert.NoError(b.world.T, err)
	for _, agent := range settled {
		b.Until(agent.Name+" is settled", func() bool { return b.Agent(agent.ID).Availability == agent.Availability })
	}
	b.Settle()
}

func (b *bench) row(id task.AgentID) string {
	return strings.Join(sessiontest.Lines(b.window.agents().Row(id)), " ")
}

func (b *bench) awaitRow(id task.AgentID, text string) {
	b.world.T.Helper()
	b.Until("the row of "+string(id)+" says "+text, func() bool { return strings.Contains(b.row(id), text) })
}

func (b *bench) tapRow(id task.AgentID, label string) {
	b.world.T.Helper()
	b.awaitRow(id, label)
	b.TapIn(b.window.agents().Row(id), label)
}

// editPath opens an agent's settings, with the keyboard in its path.
func (b *bench) editPath(id task.AgentID) {
	b.command("Agents")
	b.tapRow(id, "Settings")
}

func TestEachLaunchChecksAnewAndAwaitsNoCheck(t *testing.T) {
	b, _ := withProject(t)
	gate := b.gated(b.claude)
	b.restart()
	probe := gate.Next()
	b.command("Agents")
	b.Await("Claude Code Checking…")
	b.Await("Antigravity Available")

	probe.Pass()
	b.Await("Claude Code Available")
	assert.Len(t, gate.Probed(), 1)
}

func TestTypedEditsCoalesce(t *testing.T) {
	b := newBench(t)
	gate := b.gated(b.claude)
	b.claude.Copy("cli")
	b.claude.Copy("cli-2")
	wanted := b.claude.Copy("cli-2.1")
	b.editPath("claude")
	b.Type(wanted)
	b.Await("Claude Code Checking…")
	b.Settle()

	gate.Next().Pass()
	b.Await("Claude Code Available")
	assert.Equal(t, []string{wanted}, gate.Probed(), "the programs passed on the way were never started")
	assert.Equal(t, wanted, b.Agent("claude").Path)
}

func TestCheckingLeavesARunningCheckAlone(t *testing.T) {
	b := newBench(t)
	gate := b.gated(b.claude)
	// The launch's check ends as the one before it did, so the window may not have heard
	// of it yet, and would then disable the button. A later update shows that it has.
	b.setSlots(3)
	b.command("Agents")
	b.Await("Claude Code Available")
	b.tapRow("claude", "Check CLI")
	probe := gate.Next()
	b.Await("Claude Code Checking…")
	b.tapRow("claude", "Check CLI")
	b.Tap("Check agents")
	assert.True(t, probe.Alive())
	probe.Pass()
	b.settleAgents()
	assert.Len(t, gate.Probed(), 1)

	b.Tap("Check agents")
	gate.Next().Pass()
	b.settleAgents()
	assert.Len(t, gate.Probed(), 2)
}

func TestChoosingReusesACheckEvenAFailedOne(t *testing.T) {
	b, _ := withProject(t)
	b.claude.Reply("--no-session-persistence", "")
	gate := b.gated(b.claude)
	b.pick("Claude Code", "Antigravity")
	b.pick("Antigravity", "Claude Code")
	b.pick("Default effort", "high effort")
	b.pick("CLI's own settings", "Edit files")
	b.typeChoice("Default model", "opus")
	b.settleAgents()
	assert.Empty(t, gate.Probed())

	b.command("Check agents")
	gate.Next().Exit(3)
	b.settleAgents()
	b.command("New task")
	b.pick("Claude Code", "Antigravity")
	b.pick("Antigravity", "Claude Code")
	b.Await("exited with status 3")
	b.settleAgents()
	assert.Len(t, gate.Probed(), 1)
}

func TestAHungProbeHoldsUpOnlyItsOwnAgent(t *testing.T) {
	b, repo := withProject(t)
	b.ready(repo, "An earlier task")
	gate := b.gated(b.agy)
	b.command("Check agents")
	probe := gate.Next()
	b.Await("Antigravity Checking…")

	b.command("Next task")
	b.Await("Not checked")
	b.picked = b.world.Repo("docs")
	b.command("Add project")
	b.Tap("Choose a folder…")
	b.Await("Starts from main")
	b.Type("For Claude")
	b.Tap("Start task")
	assert.Equal(t, "For Claude", b.claude.Turn().Prompt)

	b.command("New task")
	b.Type("For agy")
	b.pick("Claude Code", "Antigravity")
	b.Click(b.window.form, "Start task")
	b.Await("Waiting for the check of Antigravity…")
	assert.Len(t, b.tasks(), 2)
	probe.Pass()
	assert.Contains(t, b.agy.Turn().Prompt, "For agy")
	assert.Len(t, gate.Probed(), 1)
}

func TestStartingUsesAPathThatIsStillBeingSaved(t *testing.T) {
	b, _ := withProject(t)
	gate := b.gated(b.claude)
	wanted := b.claude.Copy("newer")
	b.Type("Fix it")
	b.editPath("claude")
	// The UI thread has not run since the first keystroke, so the engine has only that one.
	b.Type(wanted)
	b.Click(b.window.form, "Start task")
	b.Until("the engine has the whole path", func() bool { return b.Agent("claude").ConfiguredPath == wanted })

	gate.Next().Pass()
	b.Settle()
	assert.Len(t, b.tasks(), 1, b.Text())
	if !t.Failed() {
		assert.Equal(t, wanted, b.claude.Turn().Program)
		assert.Equal(t, []string{wanted}, gate.Probed())
	}
}
