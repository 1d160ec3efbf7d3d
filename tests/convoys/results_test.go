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

func TestOneReviewStandsForEqualPatchesOnly(t *testing.T) {
	y := newYard(t, "a", "b", "c", "d")
	y.Write(filepath.Join(y.repos[1], "b.txt"), "another repository\n")
	y.Git(y.repos[1], "commit", "-am", "Second")
	convoy, tasks := y.start("Fix it")
	for _, content := range []string{"fixed\n", "fixed\n", "fixed\n", "  fixed\n"} {
		y.write(content)
	}
	y.wait(convoy)
	results := y.show(convoy).Results
	patch := results[0].Patch
	assert.Equal(t, []string{patch, patch}, []string{results[1].Patch, results[2].Patch})
	assert.NotEqual(t, patch, results[3].Patch, "white space counts")

	y.step(0, "reviewed", convoy, string(tasks[0].ID))
	y.Write(filepath.Join(tasks[2].Worktree, "a.txt"), "edited by hand\n")
	var reviewed []bool
	for _, result := range y.show(convoy).Results {
		reviewed = append(reviewed, result.Reviewed)
	}
	assert.Equal(t, []bool{true, true, false, false}, reviewed)
	stale, err := y.Client().StepConvoy(y.Ctx, tasks[0].Convoy, api.StepMerge, api.ConvoyStep{
		Tasks: []task.ID{tasks[2].ID}, Seen: map[task.ID]string{tasks[2].ID: patch}, Unproven: true,
	})
	require.NoError(t, err)
	assert.Equal(t, task.CodeChanged, stale[0].Refusal.Code)

	y.Refuses("Choose the tasks", "convoy", "merge", convoy)
	y.Write(filepath.Join(y.repos[0], "a.txt"), "the user's own\n")
	merged := y.step(3, "merge", convoy, "--patch", patch[:8])
	require.Len(t, merged, 2)
	assert.Equal(t, task.CodeUncommitted, merged[0].Refusal.Code)
	assert.Equal(t, "fixed\n", y.Read(y.repos[1], "a.txt"))

	remote := filepath.Join(y.Dir, "remote.git")
	y.Git(y.Dir, "clone", "--bare", y.repos[3], remote)
	for _, repo := range y.repos[2:] {
		y.Git(repo, "remote", "add", "origin", remote)
	}
	pushed := y.step(3, "pr", convoy, string(tasks[2].ID), string(tasks[3].ID))
	assert.Equal(t, task.OverruleUnproven, pushed[0].Refusal.Confirm)
	assert.Equal(t, task.CodeNoPullRequest, pushed[1].Refusal.Code, "a folder is no forge")
	assert.Equal(t, "fixed", y.Git(remote, "show", tasks[3].Branch+":a.txt"))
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
