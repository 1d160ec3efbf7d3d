package convoys_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/fakecli"
	"drover/tests/harness"
)

func TestAPatchIsReviewedMergedAndPushedByItsName(t *testing.T) {
	y := newYard(t, "a", "b")
	convoy, tasks := y.start("Fix it")
	y.write("fixed\n")
	y.write("other\n")
	y.wait(convoy)

	y.step(0, "reviewed", convoy, string(tasks[0].ID))
	first := y.show(convoy).Results[0]
	assert.True(t, first.Reviewed)
	require.Len(t, y.step(0, "merge", convoy, "--patch", first.Patch[:8]), 1)
	assert.Equal(t, "fixed\n", y.Read(y.repos[0], "a.txt"))

	remote := filepath.Join(y.Dir, "remote.git")
	y.Git(y.Dir, "clone", "--bare", y.repos[1], remote)
	y.Git(y.repos[1], "remote", "add", "origin", remote)
	push := func() *task.Refusal { return y.step(3, "pr", convoy, string(tasks[1].ID))[0].Refusal }
	y.Write(filepath.Join(tasks[1].Worktree, "a.txt"), "edited by hand\n")
	assert.Equal(t, task.OverruleUnproven, push().Confirm)
	y.Write(filepath.Join(tasks[1].Worktree, "a.txt"), "other\n")
	assert.Equal(t, task.CodeNoPullRequest, push().Code, "a folder is no forge")
	assert.Equal(t, "other", y.Git(remote, "show", tasks[1].Branch+":a.txt"))
}

func TestARaceKeepsOneAndCanBeUndone(t *testing.T) {
	y := newYard(t, "shop")
	agy := fakecli.Install(y.World, "agy")
	tasks := harness.Decode[[]api.Task](y.World, y.Drover("run", "--detach", "--json", "--repo", y.repos[0], "--limit", "1", "--check", "git grep -q good",
		"--agent", "claude:opus", "--agent", "agy", "--agent", "claude:haiku", "Fix it"))
	convoy := string(tasks[0].Convoy)
	assert.Equal(t, "opus", y.write("good\n").Flag("--model"))
	second := agy.Turn()
	second.Write("a.txt", "bad\nand long\n")
	second.Finish("Done.")
	slow := y.cli.Turn()
	slow.Write("a.txt", "half\n")

	race := y.show(convoy)
	assert.True(t, race.Race)
	good, bad := race.Results[0], race.Results[1]
	assert.Equal(t, []task.Standing{task.StandingPassed, task.StandingFailed}, []task.Standing{good.Task.Checks, bad.Task.Checks})
	assert.Equal(t, []int{1, 2}, []int{good.Task.Stat.Added, bad.Task.Stat.Added})
	assert.Equal(t, new(0.02), good.Spent.CostUSD)
	assert.Nil(t, bad.Spent.CostUSD, "agy reports no cost")
	assert.Positive(t, good.Seconds)

	require.Len(t, y.step(0, "keep", convoy, string(tasks[0].ID)), 2)
	assert.Equal(t, []task.State{task.Ready, task.Discarded, task.Discarded}, y.wait(convoy))
	assert.False(t, slow.Alive())
	y.step(0, "restore", convoy)
	assert.Equal(t, []task.State{task.Ready, task.NeedsAttention, task.Stopped}, y.wait(convoy))
	assert.Equal(t, "half\n", y.Read(tasks[2].Worktree, "a.txt"))

	y.step(0, "continue", convoy, string(tasks[0].ID), "More")
	y.cli.Turn().Exit(1)
	y.wait(convoy)
	assert.Contains(t, y.Must("convoy", "show", convoy), "$0.02+", "the second attempt reported no cost")
}
