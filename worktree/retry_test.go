package worktree

import (
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (f *fixture) usesReftable() bool { return exists(filepath.Join(f.repo.common, "reftable")) }

// lockFor holds one of Git's lock files for a while, as another Git process would.
func (f *fixture) lockFor(held time.Duration, name string) {
	if f.usesReftable() {
		name = "reftable/tables.list.lock"
	}
	f.write(f.repo.common, name, "")
	release := time.AfterFunc(held, func() { _ = os.Remove(filepath.Join(f.repo.common, name)) })
	f.t.Cleanup(func() { release.Stop() })
}

// onceBefore runs act just before the first Git command that has an argument.
func (f *fixture) onceBefore(argument string, act func()) {
	var once sync.Once
	f.runner.before = func(c Command) {
		if slices.Contains(c.Args, argument) {
			once.Do(act)
		}
	}
}

func TestLockedRefsAreWaitedFor(t *testing.T) {
	f := newFixture(t)
	j := f.start("t1")
	j.write("new", "x")
	f.lockFor(3*time.Second, taskRef(j.id, "1")+".lock")
	saved := j.checkpoint()
	assert.Equal(t, saved.Commit, f.git(f.dir, "rev-parse", taskRef(j.id, "1")))

	// Nothing tries these two again, so only Git's own waiting gets them through.
	f.lockFor(2*time.Second, "refs/heads/main.lock")
	j.merge()
	assert.Equal(t, "x", f.git(f.dir, "show", "main:new"))
	f.lockFor(1500*time.Millisecond, "packed-refs.lock")
	require.NoError(t, j.remove())
	assert.Empty(t, f.git(f.dir, "branch", "--list", j.Branch))
}

func TestACheckpointSurvivesGarbageCollectionAtEachStep(t *testing.T) {
	for _, step := range []string{"write-tree", "commit-tree", "update-ref"} {
		t.Run(step, func(t *testing.T) {
			f := newFixture(t)
			j := f.start("t1")
			j.write("new", "x")
			f.onceBefore(step, func() {
				_, err := f.try(f.dir, "gc", "--quiet", "--prune=now")
				assert.NoError(t, err)
			})
			saved := j.checkpoint()
			assert.Equal(t, "x", f.git(f.dir, "show", taskRef(j.id, "1")+":new"))
			assert.Equal(t, 1, saved.Stat.Files)
			f.git(f.dir, "fsck", "--no-dangling")
		})
	}
}

func TestAFileThatGitCannotStoreIsNeverLeftOutQuietly(t *testing.T) {
	f := newFixture(t)
	j := f.start("t1")
	// A file stands where the object's folder must be made.
	var folder string
	for text := "x"; folder == "" || exists(folder); text += "x" {
		j.write("new", text)
		folder = filepath.Join(f.repo.common, "objects", j.git("hash-object", "new")[:2])
	}
	f.write(folder, "", "")
	_, err := f.repo.Checkpoint(f.ctx, j.id, j.Workspace, "1")
	require.ErrorContains(t, err, "new: failed to insert into database")

	f.delete(folder)
	assert.Equal(t, 1, j.checkpoint().Stat.Files)
}
