package worktree

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTasksThatStartTogetherShareOneSavedCopy(t *testing.T) {
	f := newFixture(t)
	f.write(f.dir, "b.txt", "stashed\n")
	f.git(f.dir, "stash")
	f.write(f.dir, "a.txt", "staged\n")
	f.git(f.dir, "add", "a.txt")
	f.write(f.dir, "new.txt", "untracked\n")
	before := f.files(f.repo.gitDir)

	var surveys atomic.Int32
	f.runner.before = func(c Command) {
		if slices.Contains(c.Args, "status") {
			surveys.Add(1)
		}
	}
	const tasks = 40
	saved := func(i int) string { return filepath.Join(f.root, fmt.Sprint(i, ".zip")) }
	var saving sync.WaitGroup
	for i := range tasks {
		saving.Go(func() { assert.NoError(t, f.repo.SaveUncommitted(f.ctx, saved(i), f.root+"/data")) })
	}
	saving.Wait()
	assert.Less(t, int(surveys.Load()), tasks/2)
	first, err := os.Stat(saved(0))
	require.NoError(t, err)
	for i := range tasks {
		other, err := os.Stat(saved(i))
		require.NoError(t, err)
		assert.True(t, os.SameFile(first, other))
	}
	assert.Equal(t, before, f.files(f.repo.gitDir), "nothing in .git has changed")

	f.write(f.dir, "new.txt", "edited since\n")
	require.NoError(t, f.repo.SaveUncommitted(f.ctx, saved(1), f.root+"/data"))
	for i, want := range []string{"untracked\n", "edited since\n"} {
		copied, err := openSaved(saved(i))
		require.NoError(t, err)
		data, err := copied.read("files/new.txt")
		require.NoError(t, err)
		assert.Equal(t, want, string(data))
		require.NoError(t, copied.Close())
	}
}

func TestAHugeFileIsWatchedButNotCopiedAndANestedRepositoryIsSaved(t *testing.T) {
	f := newFixture(t)
	f.write(f.dir, "huge.bin", "")
	require.NoError(t, os.Truncate(filepath.Join(f.dir, "huge.bin"), largestSavedFile+1))
	nested := f.makeRepo("my répo/lib")
	f.write(nested, "a.txt", "mine\n")
	places := PutBackPlaces{Saved: f.root + "/saved.zip", Repair: f.root + "/repair", Replaced: f.root + "/replaced"}
	require.NoError(t, f.repo.SaveUncommitted(f.ctx, places.Saved, f.root+"/data"))
	info, err := os.Stat(places.Saved)
	require.NoError(t, err)
	assert.Less(t, info.Size(), int64(1<<20))

	f.delete(f.dir, "huge.bin")
	f.write(nested, "a.txt", "theirs\n")
	f.write(nested, "b.txt", "theirs\n")
	changes, err := f.repo.CompareUncommitted(f.ctx, CheckoutQuestion{Saved: places.Saved, Skip: f.root + "/data", Since: time.Now()})
	require.NoError(t, err)
	require.Len(t, changes.Files, 3)
	assert.True(t, changes.Files[0].Unsaved)
	var blamed []Blamed
	for _, change := range changes.Files {
		blamed = append(blamed, Blamed{CheckoutChange: change})
	}
	require.NoError(t, f.repo.WriteRepair(places.Repair, blamed, nil))
	result, err := f.repo.PutBack(f.ctx, places)
	require.NoError(t, err)
	assert.Equal(t, []string{"lib/a.txt", "lib/b.txt"}, result.Restored)
	assert.Equal(t, map[string]string{"a.txt": "mine\n", "b.txt": "b\n"}, f.files(nested))
}
