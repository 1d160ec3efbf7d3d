//go:build wine && linux

package wine

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/fakecli/wire"
	"drover/tests/harness"
)

func (p *pc) assertClaudeIsFound() {
	agents := harness.Decode[[]api.Agent](p.World, p.wine(droverExe, "agents", "--json"))
	claude := agents[slices.IndexFunc(agents, func(a api.Agent) bool { return a.ID == "claude" })]
	require.EqualValues(p.T, "available", claude.Status, claude.Detail)
	assert.Equal(p.T, npmFolder+`\claude.cmd`, claude.Path)
}

func TestATaskGoesFromAnNpmShimToAMerge(t *testing.T) {
	p := withDrover(t)
	cli := p.installClaude(npmShim)
	p.installGit()
	p.assertClaudeIsFound()

	const prompt = `Fix "a.txt" & echo %PATH%`
	id := p.start(prompt)
	turn := cli.Turn()
	assert.Equal(t, prompt, turn.Prompt)
	p.Write(filepath.Join(p.host(turn.Dir), "src", "new.txt"), "fixed\n")
	turn.Finish("Done.")
	settled := p.task("wait", id)
	require.Equal(t, task.Ready, settled.State, settled.Detail)
	assert.Contains(t, p.must(droverExe, "review", id), "src/new.txt")

	p.must(droverExe, "merge", id)
	assert.Equal(t, "fixed\n", p.Read(p.host(repo), "src", "new.txt"))
	assert.Empty(t, p.Git(p.host(repo), "status", "--porcelain"))
	// The worktree stays: os.RemoveAll makes a call that Wine 8 does not have.
	assert.Equal(t, task.Merged, p.task("show", id).State)
}

func TestStopAndAKilledRunnerEachEndAProcessTree(t *testing.T) {
	p := withDrover(t)
	cli := p.installClaude(ownBatch)
	p.installGit()
	p.assertClaudeIsFound()

	id := p.start("Fix the cart")
	turn := cli.Turn()
	assert.Equal(t, "yes", turn.Getenv("WRAPPED"))
	child := turn.Spawn(wire.Child{HoldPipes: true})
	orphan := child.Spawn(wire.Child{OwnSession: true, NoEnv: true})
	child.Exit(0)
	require.True(t, orphan.Alive())
	p.must(droverExe, "stop", id)
	assert.Equal(t, task.Stopped, p.task("wait", id).State)
	turn.AwaitEnd()
	orphan.AwaitEnd()

	p.task("continue", "--detach", id, "Go on")
	turn = cli.Turn()
	child = turn.Spawn(wire.Child{OwnSession: true})
	engine := harness.Decode[api.Endpoint](p.World, harness.Result{Stdout: p.Read(p.Data.EndpointFile())})
	p.must("taskkill", "/f", "/pid", strconv.Itoa(engine.PID))
	assert.Equal(t, task.Running, p.task("show", id).State)
	require.True(t, child.Alive())
	files, _ := filepath.Glob(filepath.Join(p.Data.Runners(), "*", "endpoint.json"))
	require.Len(t, files, 1)
	runner := harness.Decode[api.Endpoint](p.World, harness.Result{Stdout: p.Read(files[0])})
	p.must("taskkill", "/f", "/pid", strconv.Itoa(runner.PID))
	turn.AwaitEnd()
	child.AwaitEnd()
	assert.Equal(t, task.Interrupted, p.task("wait", id).Reason)
}

func TestTheWindowOpensAndNoConsoleDoes(t *testing.T) {
	p := withDrover(t)
	cli := p.installClaude(ownBatch)
	p.installGit()
	// From the Start menu's shortcut. The window has no console to hand down, and it starts the engine.
	p.must("start", shortcut)
	p.AwaitBlock("the first step", theme.Theme{Appearance: theme.Dark}.Color(theme.Accent, 0))
	p.Until("the engine runs", func() bool {
		_, err := os.Stat(p.Data.EndpointFile())
		return err == nil
	})
	id := p.start("Fix the cart")
	turn := cli.Turn()
	turn.Spawn(wire.Child{})
	titles := p.windows()
	require.Len(t, titles, 1)
	assert.True(t, strings.HasSuffix(titles[0], "Drover"), titles[0])
	turn.Finish("Done.")
	p.task("wait", id)
	t.Log("the screen is in", p.Photograph())

	// A console that is asked for does show, and its shell has the keyboard.
	p.must(droverExe, "open", id, "--in", "terminal")
	p.Until("a console opens", func() bool { return len(p.windows()) == 2 })
	p.Until("its shell writes a file", func() bool {
		p.Run("xdotool", "search", "--onlyvisible", "--class", "conhost", "windowfocus", "--sync")
		p.Run("xdotool", "type", "mkdir typed")
		p.Run("xdotool", "key", "Return")
		_, err := os.Stat(filepath.Join(p.host(turn.Dir), "typed"))
		return err == nil
	})

	assert.NotZero(t, p.uninstall(), "the uninstaller must not go on under an open window")
	assert.FileExists(t, p.host(droverExe))
}
