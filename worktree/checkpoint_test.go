package worktree

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
)

func TestCheckpointHoldsEverythingAndTouchesNothing(t *testing.T) {
	f := newFixture(t)
	f.commit(f.dir, ".gitignore", ".env\n")
	j := f.start("t1")
	head := f.commit(j.Worktree, "committed", "1\n")
	j.write("staged", "2\n")
	j.git("add", "staged")
	j.write("b.txt", "3\n")
	j.write("untracked", "4\n")
	j.write(".env", "secret")
	f.write(f.root, ".gitconfig", "[user]\nuseConfigOnly = true\n[commit]\ngpgSign = true\n")
	for _, hook := range []string{"pre-commit", "post-index-change", "reference-transaction"} {
		f.hook(hook, `touch "$HOME/hook-ran"`)
	}
	before, index := f.state(), f.read(j.gitDir(), "index")

	c := j.checkpoint()
	assert.Equal(t, []string{"b.txt", "committed", "staged", "untracked"}, j.changed())
	assert.Equal(t, c.Tree, j.changes().To)
	assert.Equal(t, task.Stat{Files: 4, Added: 4, Removed: 1}, c.Stat)
	assert.Equal(t, c.Commit+"\n"+head, f.git(f.dir, "rev-parse", "refs/drover/t1/1", c.Commit+"^"))
	assert.Equal(t, index, f.read(j.gitDir(), "index"))
	assert.Equal(t, before, f.state())
	assert.NoFileExists(t, filepath.Join(f.root, "hook-ran"))
}

func TestCheckpointHoldsEditsThatGitWasToldToOverlook(t *testing.T) {
	for _, flags := range []string{"--assume-unchanged", "--skip-worktree", "--assume-unchanged --skip-worktree"} {
		t.Run(flags, func(t *testing.T) {
			f := newFixture(t)
			j := f.start("t1")
			for flag := range strings.FieldsSeq(flags) {
				j.git("update-index", flag, "b.txt")
			}
			assert.Empty(t, j.changed())
			j.write("b.txt", "hidden")
			index := f.read(j.gitDir(), "index")

			assert.Equal(t, "hidden", f.git(f.dir, "show", j.checkpoint().Commit+":b.txt"))
			assert.Equal(t, index, f.read(j.gitDir(), "index"))

			require.NoError(t, j.rewind(j.BaseCommit))
			assert.Equal(t, f.read(f.dir, "b.txt"), f.read(j.Worktree, "b.txt"))
		})
	}
}

func TestLabelUsedAgainKeepsTheEarlierCommit(t *testing.T) {
	f := newFixture(t)
	j := f.start("t1")
	j.write("x", "first")
	first := j.checkpoint()
	j.write("x", "second")
	j.checkpoints = 0
	j.checkpoint()
	require.NoError(t, j.remove())
	f.git(f.dir, "reflog", "expire", "--expire=now", "--all")
	f.git(f.dir, "gc", "-q", "--prune=now")
	assert.Equal(t, "first", f.git(f.dir, "show", first.Commit+":x"))
	assert.Equal(t, "second", f.git(f.dir, "show", "refs/drover/t1/1:x"))
}

func TestSameSizeEditInTheSecondOfTheIndex(t *testing.T) {
	f := newFixture(t)
	f.git(f.dir, "config", "core.trustCtime", "false")
	j := f.start("t1")
	then := time.Now().Add(-time.Hour)
	backdate := func(dir, name string) { require.NoError(t, os.Chtimes(filepath.Join(dir, name), then, then)) }
	backdate(j.Worktree, "b.txt")
	j.git("update-index", "--refresh")
	j.write("b.txt", "c\n")
	backdate(j.Worktree, "b.txt")
	backdate(j.gitDir(), "index")
	assert.Equal(t, []string{"b.txt"}, j.changed())
}

func TestCurrentBeforeAnythingExists(t *testing.T) {
	assert.Empty(t, newFixture(t).plan("t1", "").changed())
}

func TestUpstreamChangesAreNotTheTasks(t *testing.T) {
	t.Parallel()
	for _, update := range []string{"merge main", "rebase main", "merge --no-commit main"} {
		t.Run(update, func(t *testing.T) {
			f := newFixture(t)
			j := f.start("t1")
			f.commit(j.Worktree, "ours", "x")
			f.commit(f.dir, "upstream", "x")
			j.git(strings.Fields(update)...)
			f.commit(f.dir, "later", "x")
			assert.Equal(t, []string{"ours"}, j.changed())
			assert.Equal(t, 1, j.checkpoint().Stat.Files)
			j.Merged = j.merge()
			j.write("after the merge", "x")
			assert.Equal(t, []string{"ours"}, j.changed())
		})
	}
}

func TestStaleIndexLock(t *testing.T) {
	f := newFixture(t)
	j := f.start("t1")
	j.write("new", "x")
	f.write(j.gitDir(), "index.lock", "")
	assert.Contains(t, j.ensure(), "index.lock")

	f.write(f.repo.gitDir, "index.lock", "")
	f.start("t2")
	j.mergeRefused(task.CodeWrongState, filepath.Join(f.repo.gitDir, "index.lock"))
	f.delete(f.repo.gitDir, "index.lock")
	j.merge()
	require.NoError(t, j.remove())
}

func TestTheWorktreesGitFileIsNotBelieved(t *testing.T) {
	f := newFixture(t)
	j := f.start("t1")
	other := f.makeRepo("other")
	f.commit(other, "other", "x")
	j.write(".git", "gitdir: "+filepath.Join(other, ".git")+"\n")
	j.write("new", "x")
	assert.Equal(t, j.BaseCommit, j.checkpoint().Head)
	assert.Equal(t, []string{"new"}, j.changed())
	j.ensure()
	assert.Equal(t, j.Branch, j.git("branch", "--show-current"))
}

func TestProcessesOnTheHotPath(t *testing.T) {
	f := newFixture(t)
	if f.usesReftable() {
		t.Skip("only Git can read a reftable, so each look at a ref is a process")
	}
	j := f.start("t1")
	j.write("new", "x")
	var processes atomic.Int32
	f.runner.before = func(Command) { processes.Add(1) }
	saved, err := f.repo.CheckpointWithInventory(f.ctx, j.id, j.Workspace, "1")
	require.NoError(t, err)
	assert.NotNil(t, saved.Inventory)
	assert.LessOrEqual(t, int(processes.Load()), 9, "ls-files, add twice, write-tree, commit-tree, update-ref, ls-tree, the base's tree and diff")
	processes.Store(0)
	f.open(f.dir)
	_, err = f.repo.BranchTip(f.ctx, "main")
	require.NoError(t, err)
	changes, err := f.repo.UncountedChanges(f.ctx, saved.Fork, saved.Tree)
	require.NoError(t, err)
	assert.Len(t, changes, 1)
	assert.Zero(t, processes.Load(), "Git has answered all of these")
	_, _, err = f.repo.Current(f.ctx, j.Workspace)
	require.NoError(t, err)
	assert.LessOrEqual(t, int(processes.Load()), 4, "ls-files, add twice and write-tree")
}

func TestAFileThatGoesWhileItIsAddedFailsNoSnapshot(t *testing.T) {
	f := newFixture(t)
	j := f.start("t1")
	j.write("stays", "x")
	j.write("swap", "x")
	f.runner.before = func(c Command) {
		if slices.Contains(c.Args, "--pathspec-file-nul") {
			f.delete(j.Worktree, "swap")
		}
	}
	assert.Equal(t, []string{"stays"}, j.changed())
}

func TestARepositoryThatIsReplacedIsOpenedAfresh(t *testing.T) {
	f := newFixture(t)
	f.open(f.dir)
	f.delete(f.dir)
	f.open(f.makeRepo("my répo", "--object-format=sha256"))
	assert.False(t, f.repo.plainRefs)
}
