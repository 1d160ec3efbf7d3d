package landing_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents/sandbox"
	"drover/convoy/task"
)

func TestAConfinedAgentUsesGitFreelyAndMovesOnlyItsOwnBranch(t *testing.T) {
	require.NoError(t, sandbox.Complete())
	y := newYard(t)
	commit := func(name string) {
		y.Write(filepath.Join(y.repo, name), name+"\n")
		y.Git(y.repo, "add", name)
		y.Git(y.repo, "commit", "-m", name)
	}
	y.Git(y.repo, "switch", "-c", "side")
	commit("side")
	y.Git(y.repo, "switch", "main")
	y.Git(y.repo, "symbolic-ref", "refs/remotes/origin/HEAD", "refs/heads/main")
	y.Write(filepath.Join(y.repo, "a.txt"), "the user's\n")
	y.Git(y.repo, "stash")
	config := y.Read(y.repo, ".git", "config")

	started := y.Start("claude", y.repo, "Work", "--mode", "full")
	id := string(started.ID)
	turn := y.cli.Turn()
	// quietly requires Git to succeed with no complaint.
	quietly := func(script string) string {
		t.Helper()
		result := turn.BashInside("set -e; " + script)
		require.False(t, result.Failed, result.Output)
		require.NotRegexp(t, `error|fatal|\.lock`, result.Output)
		return result.Output
	}
	quietly("echo 1 >one; git add one; git commit -qm one; git cherry-pick side; git worktree list")
	y.Git(y.repo, "pack-refs", "--all")
	quietly("echo 2 >one; git stash -q; git rebase -q side; git stash pop -q; git commit -qam two; git symbolic-ref refs/remotes/origin/HEAD")
	assert.Empty(t, quietly("git stash list; git status --porcelain; ls $(git rev-parse --git-dir) | grep -E 'CHERRY|rebase|sequencer' || true"))
	quietly("git update-ref refs/heads/main HEAD; git branch -qD side; git tag mine; git config user.name Agent")
	for _, forbidden := range []string{"git prune", "touch $(git rev-parse --git-common-dir)/hooks/pre-push", "touch $(git rev-parse --git-common-dir)/objects/pack/x"} {
		assert.True(t, turn.BashInside(forbidden).Failed, forbidden)
	}
	turn.Finish("Done.")
	y.Settled(started.ID, task.Ready, "")
	assert.Equal(t, "two\none\nside", y.Git(y.repo, "log", "--format=%s", "main.."+started.Branch))
	assert.Equal(t, "side", y.Git(y.repo, "log", "--format=%s", "main..side"))
	assert.Empty(t, y.Git(y.repo, "tag"))
	assert.Equal(t, "the user's", y.Git(y.repo, "show", "stash:a.txt"))
	assert.Equal(t, config, y.Read(y.repo, ".git", "config"))

	commit("later")
	y.Must("update", id)
	assert.Empty(t, y.Git(turn.Dir, "status", "--porcelain"))
	y.Must("continue", "--detach", id, "More")
	turn = y.cli.Turn()
	assert.Equal(t, "later\n", quietly("git merge-base --is-ancestor main HEAD; git log -1 --format=%s main; git status --porcelain"))
	stash := strings.TrimSpace(quietly("echo forgotten >one; git stash -q; git rev-parse stash"))
	quietly("git switch -qc idea; echo 3 >three; git add three; git commit -qm three; echo 4 >four")
	turn.Finish("Done.")
	y.Settled(started.ID, task.Ready, "")
	assert.Equal(t, "three", y.Git(turn.Dir, "log", "-1", "--format=%s"), "Git outside finds the commits of a branch that it does not know")

	assert.Contains(t, y.Must("show", id), "git stash apply "+stash)
	assert.Equal(t, "forgotten", y.Git(y.repo, "show", "refs/drover/"+id+"/kept/"+stash+":one"))

	y.Must("merge", id)
	assert.Equal(t, "2\n3\n4\n", y.Read(y.repo, "one")+y.Read(y.repo, "three")+y.Read(y.repo, "four"))
	y.Git(y.repo, "fsck", "--no-dangling")
}

func TestAConfinedTaskComesBackWithItsCommitsAndItsEdits(t *testing.T) {
	y := newYard(t)
	started := y.Start("claude", y.repo, "Work", "--mode", "full")
	turn := y.cli.Turn()
	require.False(t, turn.BashInside("echo 1 >one && git add one && git commit -qm one && echo 2 >one").Failed)
	// The checkpoint must not depend on the copy of the refs.
	y.Must("diff", string(started.ID))
	turn.BashInside("cd $(git rev-parse --git-common-dir); echo junk | tee packed-refs reftable/tables.list")
	turn.Finish("Done.")
	y.Settled(started.ID, task.Ready, "")
	y.Must("discard", string(started.ID))
	y.Must("restore", string(started.ID))
	assert.Equal(t, "one", y.Git(turn.Dir, "log", "-1", "--format=%s"))
	assert.Equal(t, "one", y.Git(turn.Dir, "diff", "--name-only"))
}
