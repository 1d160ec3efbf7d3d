package app

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"drover/convoy/task"
	"drover/tests/fakecli"
)

func finishWith(cli *fakecli.CLI, content string) *fakecli.Turn {
	turn := cli.Turn()
	turn.Write("a.txt", content)
	turn.Finish("Done.")
	return turn
}

func TestAConvoyFromAFolderToAMerge(t *testing.T) {
	b := newBench(t)
	api, web := b.world.Repo("code/api"), b.world.Repo("code/web")
	b.world.Git(b.world.Dir, "init", "code/empty")
	b.picked = filepath.Dir(api)
	b.Tap("Convoys")
	b.Await("No convoys yet.")
	b.Tap("New convoy")
	b.Type("Fix {{project}}")
	b.Tap("Add every repository under a folder…")
	b.Tap("Name of a group")
	b.Type("Services")
	b.Tap("Save as a group")
	b.Tap("None")
	b.restart()
	b.Tap("New convoy")
	b.pick("Saved groups", "Services")
	b.Tap("Run the first task alone, and hold the rest until I approve it, or it passes on autopilot")
	b.Tap("Review…")
	b.Await("Left out. The repository at")
	b.Await(b.world.Git(api, "rev-parse", "--short=7", "HEAD") + " main")
	b.Tap("Start 2 tasks")

	assert.Equal(t, "Fix api", finishWith(b.claude, "fixed\n").Prompt)
	b.Tap("Approve and release the rest")
	second := finishWith(b.claude, "fixed\n")
	b.Await("Same patch in 2 tasks Not reviewed")
	b.Tap("Review once")
	b.Await("fixed")
	b.Tap("Mark as reviewed in 2 tasks")
	b.Await("Same patch in 2 tasks Reviewed")

	b.world.Write(filepath.Join(second.Dir, "a.txt"), "edited\n")
	b.Tap("Merge 2")
	b.Await("no longer those that you saw")
	assert.Equal(t, []string{"fixed\n", "a\n"}, []string{b.world.Read(api, "a.txt"), b.world.Read(web, "a.txt")})
	b.Tap("Merge 1")
	b.Tap("Merge 1 anyway…")
	b.Tap("Merge anyway")
	b.Await("2 merged")
	assert.Equal(t, "edited\n", b.world.Read(web, "a.txt"))
}

func TestARaceComparesTwoDiffsAndKeepsOne(t *testing.T) {
	b, _ := withProject(t)
	b.settleAgents()
	b.command("New convoy")
	b.Type("Fix it")
	b.Tap("All")
	b.Tap("Add an agent or a model to race")
	b.Tap("Review…")
	b.Tap("Start 2 tasks")
	finishWith(b.claude, "one way\n")
	finishWith(b.agy, "another way\n")
	b.Await("Race of 2 agents on shop · 2 ready")
	b.Await("$0.02")
	b.Tap("Compare diffs")
	b.Await("one way")
	b.Await("another way")
	b.Tap("Keep this one")
	b.Await("1 ready, 1 discarded")
	for _, raced := range b.tasks() {
		assert.Equal(t, raced.Agent == "claude", raced.State == task.Ready)
	}
	b.Tap("Undo")
	b.Await("2 ready")
	b.Tap("Open")
	b.Await("· shop · Claude Code")
	b.takeStep("Open its convoy")
	b.Await("Race of 2 agents")
}
