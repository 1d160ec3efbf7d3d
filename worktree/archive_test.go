package worktree

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
)

// close does what discarding a task does.
func (j *job) close() {
	j.f.t.Helper()
	j.checkpoint()
	require.NoError(j.f.t, j.remove())
	require.NoError(j.f.t, j.f.repo.Archive(j.f.ctx, j.id, j.Workspace))
}

func (j *job) reopen() {
	j.f.t.Helper()
	require.NoError(j.f.t, j.f.repo.Unarchive(j.f.ctx, j.id))
	require.Empty(j.f.t, j.ensure())
}

func (f *fixture) ownRefs() string {
	return f.git(f.dir, "for-each-ref", "--format=%(refname)", ownRefs)
}

func (f *fixture) prune() {
	f.git(f.dir, "reflog", "expire", "--expire=now", "--all")
	f.git(f.dir, "gc", "--quiet", "--prune=now")
}

// replaceHistory leaves main with one new commit, and the repository with nothing else.
func (f *fixture) replaceHistory() {
	f.git(f.dir, "checkout", "-q", "--orphan", "fresh")
	f.git(f.dir, "rm", "-qrf", ".")
	f.commit(f.dir, "other.txt", "other\n")
	f.git(f.dir, "branch", "-M", "main")
	f.prune()
}

// hasObject looks in the repository and in its store.
func (f *fixture) hasObject(id string) bool {
	return f.repo.main.run(f.ctx, "cat-file", "-e", id) == nil
}

func TestAClosedTaskComesBackAfterItsWholeHistoryWasPruned(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		t.Run(format, func(t *testing.T) {
			f := newFixture(t, "--object-format="+format)
			f.commit(f.dir, "b.txt", "second\n")
			j := f.start("t1")
			f.commit(j.Worktree, "committed.txt", "one\n")
			first := j.checkpoint()
			j.write("uncommitted.txt", "two\n")
			files := f.files(j.Worktree)
			j.close()
			assert.Empty(t, f.ownRefs())
			assert.Equal(t, "2", f.git(f.dir, "rev-list", "--count", "--all"))

			f.replaceHistory()
			before := f.gitFiles()
			assert.Equal(t, []string{"committed.txt", "uncommitted.txt"}, j.changed())
			assert.Equal(t, before, f.gitFiles())
			owners, err := f.repo.RefsContaining(f.ctx, first.Head)
			require.NoError(t, err)
			assert.Contains(t, owners, taskRef(j.id, "1"), "a task's commit never passes for the user's")

			j.reopen()
			assert.Equal(t, files, f.files(j.Worktree))
			f.delete(f.repo.store.folder)
			f.prune()
			f.git(f.dir, "fsck", "--strict", "--no-dangling")
			to, err := f.repo.RewindTo(f.ctx, j.Workspace, first.Commit)
			require.NoError(t, err)
			require.NoError(t, f.repo.RollBack(f.ctx, j.Workspace, j.checkpoint(), to))
			assert.Equal(t, []string{"committed.txt"}, j.changed())
		})
	}
}

func TestArchivingTakesAllOfATasksRefsAndNoOthers(t *testing.T) {
	f := newFixture(t)
	open := f.start("t2")
	open.checkpoint()
	others := f.ownRefs()
	j := f.start("t1")
	j.write("new.txt", "new\n")
	require.NoError(t, f.repo.Hold(f.ctx, j.id, j.changes().To))
	j.merge()
	require.Contains(t, f.ownRefs(), receiptRefs)
	ids, err := f.repo.TasksWithRefs(f.ctx)
	require.NoError(t, err)
	assert.Equal(t, []task.ID{"t1", "t2"}, ids)
	j.close()
	assert.Equal(t, others, f.ownRefs())
	j.reopen()
	assert.Contains(t, f.ownRefs(), receiptRefs)
}

func TestRefsStayUntilTheCopyIsWhole(t *testing.T) {
	f := newFixture(t)
	j := f.start("t1")
	j.write("new.txt", "new\n")
	j.checkpoint()
	require.NoError(t, j.remove())
	refs := f.ownRefs()
	f.write(f.repo.store.lists(), "", "a file in the place of the folder")
	require.Error(t, f.repo.Archive(f.ctx, j.id, j.Workspace))
	assert.Equal(t, refs, f.ownRefs())

	f.delete(f.repo.store.lists())
	require.NoError(t, f.repo.CopyToArchive(f.ctx, j.id, j.Workspace))
	assert.Equal(t, refs, f.ownRefs(), "as after a crash between the two steps")
	require.NoError(t, f.repo.Archive(f.ctx, j.id, j.Workspace))
	assert.Empty(t, f.ownRefs())
	f.prune()
	j.reopen()
	assert.Equal(t, "new\n", f.read(j.Worktree, "new.txt"))
}

func TestTheArchiveHoldsTheHistoryOnceAndInFewPacks(t *testing.T) {
	const size = 200 << 10
	f := newFixture(t)
	base := f.commit(f.dir, "noise", noise(size))
	var commits []string
	for i := range mostPacks + 1 {
		id := task.ID(fmt.Sprint("t", i))
		commit := f.git(f.dir, "commit-tree", "-m", string(id), base+"^{tree}")
		f.git(f.dir, "update-ref", taskRef(id, "1"), commit)
		require.NoError(t, f.repo.Archive(f.ctx, id, task.Workspace{BaseCommit: base}))
		commits = append(commits, commit)
	}
	assert.Len(t, f.repo.store.packNames(), packsSpared+1)
	assert.Less(t, folderSize(f.repo.store.folder), int64(size*3/2))
	f.replaceHistory()
	assert.NoError(t, f.repo.admit(f.ctx, commits...))
}

func TestShallowAndPartialClonesAreArchivedWithoutTheirRemote(t *testing.T) {
	for _, option := range []string{"--depth=1", "--filter=blob:none", "--filter=tree:0"} {
		t.Run(option, func(t *testing.T) {
			f := newFixture(t)
			f.git(f.dir, "config", "uploadpack.allowFilter", "true")
			f.commit(f.dir, "a.txt", "newer\n")
			f.delete(f.clone(option))
			j := f.start("t1")
			j.write("new.txt", "new\n")
			j.close()
			other := f.start("t2")
			other.close()
			assert.Empty(t, f.ownRefs())
			require.NoError(t, f.engine.Forget(f.ctx, f.repo, other.id, other.Workspace, time.Now()))
			f.prune()
			j.reopen()
			assert.Equal(t, "new\n", f.read(j.Worktree, "new.txt"))
		})
	}
}

func TestTheArchiveFollowsARepositoryThatMoves(t *testing.T) {
	f := newFixture(t)
	j := f.start("t1")
	j.write("new.txt", "new\n")
	j.close()
	f.prune()
	moved := filepath.Join(f.root, "moved: here")
	require.NoError(t, os.Rename(f.dir, moved))
	f.open(moved)
	knows, err := f.repo.Knows(f.ctx, j.id)
	require.NoError(t, err)
	assert.True(t, knows)
	j.reopen()
	assert.Equal(t, []string{"new.txt"}, j.changed())
}

func TestAClosedTasksLFSFilesOutliveTheRepositorysOwn(t *testing.T) {
	f := newFixture(t)
	f.useLFS()
	j := f.start("t1")
	j.write("model.bin", "weights")
	j.close()
	f.delete(f.repo.common, "lfs", "objects")
	j.reopen()
	assert.Equal(t, "weights", f.read(j.Worktree, "model.bin"))
}

func TestForgettingErasesOneTaskAndSparesTheOthers(t *testing.T) {
	for _, gone := range []bool{false, true} {
		t.Run(fmt.Sprint("the repository is gone: ", gone), func(t *testing.T) {
			f := newFixture(t)
			j := f.start("t1")
			j.write("secret.txt", "only looked at\n")
			looked := j.git("hash-object", "secret.txt")
			j.changes()
			j.write("secret.txt", "in a checkpoint\n")
			saved := j.git("hash-object", "secret.txt")
			j.write("both.txt", "shared\n")
			j.close()
			other := f.start("t2")
			other.write("both.txt", "shared\n")
			other.close()
			f.prune()
			require.True(t, f.hasObject(looked) && f.hasObject(saved))

			repo := f.repo
			if gone {
				repo = nil
			}
			for range 2 {
				require.NoError(t, f.engine.Forget(f.ctx, repo, j.id, j.Workspace, time.Now()))
			}
			assert.False(t, f.hasObject(looked) || f.hasObject(saved) || f.hasObject(j.Checkpoint))
			for name := range f.files(f.repo.store.folder) {
				assert.False(t, strings.HasSuffix(name, "t1"), name)
			}
			f.replaceHistory()
			other.reopen()
			assert.Equal(t, "shared\n", f.read(other.Worktree, "both.txt"))
		})
	}
}
