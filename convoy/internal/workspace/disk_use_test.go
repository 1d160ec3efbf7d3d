package workspace_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/internal/enginetest"
	"drover/convoy/task"
)

type files = enginetest.Files

func diskUse(f *enginetest.Fixture) map[task.ID]api.TaskDisk {
	disk, err := f.Workspace.Disk(f.Ctx)
	require.NoError(f.T, err)
	uses := map[task.ID]api.TaskDisk{}
	for _, use := range disk.Tasks {
		uses[use.ID] = use
	}
	return uses
}

func TestWorktreesCannotLiveInAProjectOrAmongDroversSecrets(t *testing.T) {
	f := enginetest.New(t)
	f.Project(task.ProjectSettings{})
	for cause, outer := range map[string]string{"inside the project": f.Repo, "private folder": f.Home.Private()} {
		link := filepath.Join(f.Dir, "link to "+filepath.Base(outer))
		require.NoError(t, os.Symlink(outer, link))
		for _, way := range []string{outer, link} {
			chosen := api.DiskSettings{Folder: filepath.Join(way, "new", "trees")}
			assert.ErrorContains(t, f.Refusal(f.Workspace.SetDiskSettings(f.Ctx, chosen)), cause)
		}
		assert.NoDirExists(t, filepath.Join(outer, "new"))
	}

	elsewhere := filepath.Join(f.Dir, "big disk")
	f.OK(f.Workspace.SetDiskSettings(f.Ctx, api.DiskSettings{Folder: elsewhere}))
	assert.Equal(t, elsewhere, filepath.Dir(f.Show(f.Start("Later", enginetest.AsDraft)).Worktree))
}

func TestTheQueueIsHeldWhileTheDiskIsLow(t *testing.T) {
	f := enginetest.New(t)
	f.OK(f.Workspace.SetDiskSettings(f.Ctx, api.DiskSettings{MinFreeMB: 2e9}))
	ref := f.Start("Go")
	assert.Contains(t, f.Held(ref, task.HoldDisk), "disk space")

	f.OK(f.Workspace.SetDiskSettings(f.Ctx, api.DiskSettings{}))
	f.Turn(ref)
}

func TestAMergeTearsDownAndKeepsOnlyWhatCannotBeMadeAgain(t *testing.T) {
	f := enginetest.New(t)
	f.Commit(f.Repo, files{".gitignore": "deps/\ndata/\n*.env\n"})
	f.Write(f.Repo, files{"same.env": "A=1\n", "edited.env": "B=1\n"})
	f.Project(task.ProjectSettings{
		Copy:     []string{"*.env"},
		Setup:    "mkdir deps data && touch deps/lib data/db",
		Teardown: `cat a.txt > "$DROVER_REPO/../down"; echo no such container; exit 4`,
	})
	ref := f.Settled(files{"a.txt": "new\n"})
	worktree := f.Show(ref).Worktree
	f.Write(worktree, files{"edited.env": "B=2\n", "data/db": "rows"})

	merged, err := f.Land.Merge(f.Ctx, ref, api.Merge{})
	require.NoError(t, err)
	assert.Contains(t, strings.Join(merged.Notes, "\n"), "exited with status 4: no such container")
	assert.Equal(t, "new\n", f.Read(f.Dir, "down"))
	assert.NoDirExists(t, worktree)
	assert.Equal(t, []string{"data", "edited.env"}, diskUse(f)[ref.ID].Ignored)
	assert.EqualValues(t, 8, diskUse(f)[ref.ID].Bytes)
}

func TestADiscardLosesNothing(t *testing.T) {
	f := enginetest.New(t)
	ref := f.Settled(files{".gitignore": ".env\n"})
	ready := f.Show(ref)
	byHand := files{"a.txt": "edited by hand\n", ".env": "SECRET=1\n", "nested/inner.txt": "in another repository\n"}
	f.Write(ready.Worktree, byHand)
	f.Git(filepath.Join(ready.Worktree, "nested"), "init")

	f.OK(f.Tasks.Discard(f.Ctx, ref))
	assert.NoDirExists(t, ready.Worktree)
	assert.Equal(t, "main", f.Git(f.Repo, "branch", "--format=%(refname:short)"))
	assert.NotContains(t, f.Git(f.Repo, "log", "--all", "--patch"), "SECRET")
	assert.Contains(t, diskUse(f)[ref.ID].Caution, "include a Git repository")
	f.Git(f.Repo, "gc", "--prune=now")

	f.OK(f.Tasks.Restore(f.Ctx, ref))
	assert.Equal(t, task.Ready, f.Show(ref).State)
	for name, content := range byHand {
		assert.Equal(t, content, f.Read(ready.Worktree, name))
	}
	assert.Equal(t, ready.Branch, f.Git(ready.Worktree, "branch", "--show-current"))
}

func TestFreeingRefusesAllIfOneTaskIsOpen(t *testing.T) {
	f := enginetest.New(t)
	closed := f.Settled(files{".gitignore": "*.log\n", "debug.log": "12345"})
	f.OK(f.Tasks.Discard(f.Ctx, closed))
	open := f.Start("Later", enginetest.AsDraft)

	assert.ErrorContains(t, f.Refusal(f.Workspace.Free(f.Ctx, api.Free{Tasks: []task.ID{closed.ID, open.ID}})), "still open")
	freed, err := f.Workspace.Free(f.Ctx, api.Free{Tasks: []task.ID{closed.ID}})
	require.NoError(t, err)
	assert.EqualValues(t, 5, freed.Bytes)
	assert.Empty(t, diskUse(f))
}

func TestADeletedWorktreeIsRebuiltWithItsWorkAndSetUpAgain(t *testing.T) {
	f := enginetest.New(t)
	f.Project(task.ProjectSettings{Setup: `echo ran >> "$DROVER_REPO/../set-ups"`})
	ref := f.Settled(files{"new/file.txt": "kept\n"})
	f.Continue(ref)
	worktree := f.Work(ref, nil).Worktree
	assert.Equal(t, "ran\n", f.Read(f.Dir, "set-ups"))

	require.NoError(t, os.RemoveAll(worktree))
	var patch strings.Builder
	require.NoError(t, f.Reviews.Patch(f.Ctx, &patch, ref))
	assert.Contains(t, patch.String(), "+kept")

	f.Continue(ref)
	assert.Equal(t, worktree, f.Turn(ref).Worktree)
	assert.Equal(t, "kept\n", f.Read(worktree, "new", "file.txt"))
	assert.Equal(t, "ran\nran\n", f.Read(f.Dir, "set-ups"))
}
