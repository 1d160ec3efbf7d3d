package worktree

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// gitFiles names every file in the repository's own folder.
func (f *fixture) gitFiles() (paths []string) {
	require.NoError(f.t, filepath.WalkDir(f.repo.common, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, slashed(f.repo.common, path))
		}
		return err
	}))
	return paths
}

// noise returns text that does not compress.
func noise(size int) string {
	data := make([]byte, size)
	for i := range data {
		data[i] = byte(rand.Uint32())
	}
	return string(data)
}

func (f *fixture) useLFS() {
	_, err := exec.LookPath("git-lfs")
	require.NoError(f.t, err)
	f.git(f.dir, "lfs", "install", "--local", "--skip-repo")
	f.commit(f.dir, ".gitattributes", "*.bin filter=lfs -text\n")
}

func TestLookingAndForecastingStoreNothingInTheRepository(t *testing.T) {
	f := newFixture(t)
	j := f.start("t1")
	j.write("a.txt", strings.Replace(tenLines, "1\n", "one\n", 1))
	saved := j.checkpoint()
	f.commit(f.dir, "a.txt", strings.Replace(tenLines, "10\n", "ten\n", 1))
	before := f.gitFiles()

	j.write("deep/new.txt", "by hand\n")
	assert.Equal(t, []string{"a.txt", "deep/new.txt"}, j.changed())
	now, err := f.repo.Snapshot(f.ctx, j.Workspace)
	require.NoError(t, err)
	forecast, err := f.repo.Foresee(f.ctx, j.Workspace, now.Commit, "")
	require.NoError(t, err)
	assert.NotEmpty(t, forecast.Tree)
	_, _, err = f.repo.Graft(f.ctx, forecast.Tree, saved.Tree, now.Tree)
	require.NoError(t, err)
	assert.Equal(t, before, f.gitFiles())

	require.NoError(t, f.repo.Hold(f.ctx, j.id, now.Tree))
	j.merge()
	f.delete(f.repo.store.folder)
	f.git(f.dir, "fsck", "--strict", "--no-dangling")
	assert.Equal(t, "by hand", f.git(f.dir, "show", "main:deep/new.txt"))
}

func TestLookingIntoASubmoduleStoresNothingThere(t *testing.T) {
	f := newFixture(t)
	f.git(f.dir, "submodule", "add", "-q", f.makeRepo("library"), "lib")
	f.commit(f.dir, "c.txt", "c\n")
	j := f.start("t1")
	before := f.gitFiles()
	j.write("lib/new.txt", "new\n")
	changes := j.changes()
	inside, err := f.repo.Submodules(f.ctx, j.Workspace, changes.From, changes.To, true)
	require.NoError(t, err)
	assert.Len(t, inside, 1)
	assert.Equal(t, before, f.gitFiles())
}

func TestLookingGivesGitLFSNothingUntilItMustStay(t *testing.T) {
	f := newFixture(t)
	f.useLFS()
	j := f.start("t1")
	before := f.gitFiles()
	j.write("model.bin", "weights")
	tree := j.changes().To
	assert.Equal(t, before, f.gitFiles())

	place, err := f.repo.Scratch(f.ctx, j.Workspace, j.Worktree+".opinion", tree)
	require.NoError(t, err)
	assert.Equal(t, "weights", f.read(place.Dir(), "model.bin"))
}

func TestASweepLeavesItsBudgetAndTheLatestLook(t *testing.T) {
	const size = 64 << 10
	f := newFixture(t)
	j := f.start("t1")
	log := noise(size)
	var latest string
	for line := range 6 {
		j.write("grows.txt", fmt.Sprint(log, line))
		if line == 5 {
			f.ageStore(time.Hour)
		}
		latest = j.changes().To
	}
	f.repo.store.sweep(2*size, time.Now().Add(time.Minute))
	var left int64
	for _, file := range f.repo.store.looseFiles() {
		left += file.size
	}
	assert.Less(t, left, int64(3*size), "the budget, and the latest look")
	var patch strings.Builder
	require.NoError(t, f.repo.Patch(f.ctx, &patch, j.BaseCommit, latest))
	assert.Contains(t, patch.String(), "grows.txt")
}

func (f *fixture) ageStore(age time.Duration) {
	for _, file := range f.repo.store.looseFiles() {
		require.NoError(f.t, os.Chtimes(file.path, time.Time{}, time.Now().Add(-age)))
	}
}

func TestWhatASweepHasTakenNeverGetsARef(t *testing.T) {
	f := newFixture(t)
	j := f.start("t1")
	j.write("big.txt", noise(64<<10))
	tree := j.changes().To
	f.ageStore(time.Hour)
	f.repo.store.sweep(2*smallestFile, time.Now())
	require.Error(t, f.repo.Hold(f.ctx, j.id, tree))
	f.git(f.dir, "fsck", "--strict", "--no-dangling")
}
