package worktree

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
)

func TestEnsureLeavesASoundWorktreeAlone(t *testing.T) {
	f := newFixture(t)
	j := f.start("t1")
	j.write("new", "x")
	f.runner.before = func(c Command) { t.Errorf("ran git %v", c.Args) }
	assert.Empty(t, j.ensure())
	assert.FileExists(t, filepath.Join(j.Worktree, "new"))
}

func TestTwentyAtOnce(t *testing.T) {
	f := newFixture(t)
	f.clone()
	first := f.plan("t", "origin/main")
	var wg sync.WaitGroup
	for i := range 20 {
		wg.Go(func() {
			id, w := task.ID(fmt.Sprint("t", i)), first.Workspace
			w.Branch, w.Worktree = fmt.Sprintf("drover/%s/same", id), filepath.Join(f.root, string(id), "repo")
			repo, err := f.engine.Open(f.ctx, f.dir)
			if assert.NoError(t, err) {
				_, err = repo.Ensure(f.ctx, id, w)
				assert.NoError(t, err)
				assert.FileExists(t, filepath.Join(w.Worktree, "a.txt"))
			}
		})
	}
	wg.Wait()
	assert.Equal(t, 20, strings.Count(f.git(f.dir, "worktree", "list"), "[drover/"))
}

func TestMissingLFS(t *testing.T) {
	f := newFixture(t)
	f.commit(f.dir, ".gitattributes", "*.txt filter=lfs\n")
	f.git(f.dir, "config", "filter.lfs.process", "/not/installed/git-lfs filter-process")
	f.git(f.dir, "config", "filter.lfs.required", "true")
	before := f.state()
	j := f.plan("t1", "")
	refused(t, j.tryEnsure(), task.CodeInvalid, "Install Git LFS")
	assert.Equal(t, before, f.state())
	assert.NoDirExists(t, j.Worktree)
	assert.Empty(t, f.repo.entries())
}

func TestFailingPostCheckoutHookIsAWarning(t *testing.T) {
	f := newFixture(t)
	f.hook("post-checkout", `echo "$1 $2 $3 $(cat b.txt)"; exit 141`)
	j := f.plan("t1", "")
	assert.Contains(t, j.ensure(), strings.Repeat("0", 40)+" "+j.BaseCommit+" 1 b")
	assert.Empty(t, j.changed())
}

func TestSlowHookHoldsUpNoOtherTask(t *testing.T) {
	f := newFixture(t)
	f.hook("post-checkout", "true")
	slow, quick := f.plan("t1", ""), f.plan("t2", "")
	f.runner.before = func(c Command) {
		if slices.Contains(c.Args, "post-checkout") && c.Dir == slow.Worktree {
			quick.ensure()
		}
	}
	slow.ensure()
	assert.FileExists(t, filepath.Join(quick.Worktree, "a.txt"))
}

func TestCancelAtEveryStepLeavesNothing(t *testing.T) {
	f := newFixture(t)
	j := f.plan("t1", "")
	before := f.state()
	for step := 1; ; step++ {
		ctx, cancel := context.WithCancel(f.ctx)
		left := step
		f.runner.before = func(Command) {
			if left--; left == 0 {
				cancel()
			}
		}
		_, err := f.repo.Ensure(ctx, j.id, j.Workspace)
		cancel()
		if err == nil {
			assert.Greater(t, step, 4)
			return
		}
		require.ErrorIs(t, err, context.Canceled)
		require.Equal(t, before, f.state(), "step %d", step)
		require.NoDirExists(t, j.Worktree)
		require.Empty(t, f.repo.entries())
	}
}

// crash runs work until the first git command that has the given argument.
func (f *fixture) crash(argument string, work func()) {
	f.runner.before = func(c Command) {
		if slices.Contains(c.Args, argument) {
			panic("crash")
		}
	}
	require.PanicsWithValue(f.t, "crash", work)
	f.runner.before = nil
}

func TestHalfMadeWorktreeIsRedone(t *testing.T) {
	t.Parallel()
	for _, step := range []string{"--no-checkout", "read-tree", "post-checkout"} {
		t.Run(step, func(t *testing.T) {
			f := newFixture(t)
			j := f.plan("t1", "")
			f.hook("post-checkout", "true")
			f.crash(step, func() { j.ensure() })
			assert.Zero(t, j.checkpoint().Stat, "files that were never checked out are not deletions")
			assert.Empty(t, j.ensure())
			assert.Equal(t, f.files(f.dir), f.files(j.Worktree))
			assert.Len(t, f.repo.entries(), 1)
			assert.NotContains(t, f.git(f.dir, "worktree", "list"), "locked")
		})
	}
}

func TestEditsInAHalfMadeWorktreeAreSaved(t *testing.T) {
	f := newFixture(t)
	j := f.plan("t1", "")
	f.hook("post-checkout", "true")
	f.crash("post-checkout", func() { j.ensure() })
	j.write("mine", "by hand")
	j.ensure()
	assert.Equal(t, "by hand", f.git(f.dir, "show", "refs/drover/t1/half-made:mine"))
}

func TestDeletedWorktreeIsRebuilt(t *testing.T) {
	f := newFixture(t)
	f.git(f.dir, "worktree", "add", "-q", "../unplugged")
	f.delete(f.root, "unplugged")
	j := f.start("t1")
	head := f.commit(j.Worktree, "committed", "1")
	j.write("untracked", "2")
	f.delete(j.Worktree, "b.txt")
	j.checkpoint()
	files, status := f.files(j.Worktree), j.git("status", "--porcelain")
	f.git(f.dir, "worktree", "lock", j.Worktree)
	f.delete(j.Worktree)

	assert.Equal(t, []string{"b.txt", "committed", "untracked"}, j.changed())
	assert.Equal(t, 3, j.checkpoint().Stat.Files)
	assert.Empty(t, j.ensure())
	assert.Equal(t, files, f.files(j.Worktree))
	assert.Equal(t, status, j.git("status", "--porcelain"))
	assert.Equal(t, head, j.git("rev-parse", "HEAD"))
	assert.Contains(t, f.git(f.dir, "worktree", "list"), "unplugged", "the user's own entry is not pruned")
}

func TestRebuildKeepsCommitsNewerThanTheCheckpoint(t *testing.T) {
	f := newFixture(t)
	j := f.start("t1")
	j.write("uncommitted", "1")
	j.checkpoint()
	j.write("later", "2")
	j.git("add", "later")
	j.git("commit", "-qm", "Later")
	f.delete(j.Worktree)
	assert.Empty(t, j.ensure())
	assert.Equal(t, []string{"later", "uncommitted"}, j.changed())
	assert.Equal(t, "?? uncommitted", j.git("status", "--porcelain"))
}

func TestRebuildAfterTheAgentSwitchedBranch(t *testing.T) {
	f := newFixture(t)
	j := f.start("t1")
	j.git("switch", "-qc", "agents-own")
	head := f.commit(j.Worktree, "new", "x")
	j.checkpoint()
	f.delete(j.Worktree)
	assert.Contains(t, j.ensure(), "detached")
	assert.Equal(t, head, j.git("rev-parse", "HEAD"))
	j.merge()
	require.NoError(t, j.remove())
	assert.Equal(t, "  agents-own\n* main", f.git(f.dir, "branch"))
}

func TestMovedRepository(t *testing.T) {
	f := newFixture(t)
	j := f.start("t1")
	j.write("new", "x")
	moved := filepath.Join(f.root, "moved")
	require.NoError(t, os.Rename(f.dir, moved))
	refused(t, j.tryEnsure(), task.CodeNotFound, "moved")
	refused(t, j.remove(), task.CodeNotFound, "moved")
	_, _, err := f.repo.Current(f.ctx, j.Workspace)
	refused(t, err, task.CodeNotFound, "moved")

	f.open(moved)
	assert.Empty(t, j.ensure())
	assert.Equal(t, "?? new", j.git("status", "--porcelain"))
	j.merge()
}

func TestWhatDroverDidNotMakeIsLeftAlone(t *testing.T) {
	t.Parallel()
	for name, occupy := range map[string]func(f *fixture, path string){
		"a folder":            func(f *fixture, path string) { f.write(path, "b.txt", "b\n") },
		"the user's worktree": func(f *fixture, path string) { f.git(f.dir, "worktree", "add", "-q", path) },
		"a link to the checkout": func(f *fixture, path string) {
			require.NoError(f.t, os.MkdirAll(filepath.Dir(path), 0o755))
			require.NoError(f.t, os.Symlink(f.dir, path))
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			j := f.plan("t1", "")
			occupy(f, j.Worktree)
			before := f.state()
			refused(t, j.tryEnsure(), task.CodeWrongState, "left alone")
			refused(t, j.remove(), task.CodeWrongState, "left alone")
			assert.Equal(t, "b\n", f.read(j.Worktree, "b.txt"))
			assert.Equal(t, before, f.state())
		})
	}
	t.Run("a branch", func(t *testing.T) {
		f := newFixture(t)
		j := f.plan("t1", "")
		f.git(f.dir, "branch", j.Branch)
		before := f.state()
		refused(t, j.tryEnsure(), task.CodeWrongState, "did not make")
		require.NoError(t, j.remove())
		assert.Equal(t, before, f.state())
	})
}
