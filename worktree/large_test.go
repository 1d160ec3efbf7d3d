package worktree

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
)

// writeLarge makes a file of zeros that takes no room.
func (j *job) writeLarge(name string) {
	j.write(name, "")
	require.NoError(j.f.t, os.Truncate(filepath.Join(j.Worktree, name), task.LargeFile+1))
}

func TestAVeryLargeUntrackedFileIsKeptOutsideGitAndNamed(t *testing.T) {
	const name = "data/[a] dump*.sql"
	f := newFixture(t)
	j := f.start("t1")
	j.writeLarge(name)
	assert.Empty(t, j.changed())
	assert.Equal(t, []string{name}, f.repo.LargeAtLastLook(j.Workspace))

	j.write("data/a dump.sql", "small")
	saved := j.checkpoint()
	assert.Equal(t, "a.txt\nb.txt\ndata/a dump.sql", f.git(f.dir, "ls-tree", "-r", "--name-only", saved.Commit))
	assert.Equal(t, []string{name}, saved.Large)
	assert.Equal(t, []string{task.LargeFilesNote(saved.Large)}, saved.Warnings)
	assert.Less(t, folderSize(f.repo.objects())+folderSize(f.repo.store.folder), int64(10_000))

	inventory := j.inventory()
	assert.Equal(t, []string{name}, inventory.LeftOut().Work())
	clean, err := inventory.Clean(f.ctx)
	require.NoError(t, err)
	assert.False(t, clean, "checks that could see it prove nothing about what lands")
	ignored, err := f.repo.Ignored(f.ctx, j.Workspace)
	require.NoError(t, err)
	assert.Equal(t, []string{name}, ignored)
}

func TestALargeFileThatWasAddedMovedOrGoesToLFSIsPartOfTheWork(t *testing.T) {
	f := newFixture(t)
	f.commit(f.dir, ".gitattributes", "*.bin filter=lfs\n")
	j := f.start("t1")
	largeFiles := func() []string {
		large, err := f.repo.Ignored(f.ctx, j.Workspace)
		require.NoError(t, err)
		return large
	}
	j.writeLarge("model.bin")
	j.writeLarge("old")
	assert.Equal(t, []string{"old"}, largeFiles())
	j.git("add", "old")
	assert.Empty(t, largeFiles())
	f.delete(j.Worktree, "model.bin")
	j.close()
	j.reopen()
	assert.Empty(t, largeFiles(), "it is still added after a restore")
	j.git("commit", "-qm", "Add it")
	require.NoError(t, os.Rename(filepath.Join(j.Worktree, "old"), filepath.Join(j.Worktree, "new")))
	assert.Empty(t, largeFiles(), "or the merge would delete the file")
}
