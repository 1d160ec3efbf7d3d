package land_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/internal/enginetest"
	"drover/convoy/task"
)

func TestAMergeLeavesUncommittedChangesAlone(t *testing.T) {
	f := enginetest.New(t)
	ref := f.Settled(enginetest.Files{"a.txt": "task\n"})
	f.Write(f.Repo, enginetest.Files{"a.txt": "mine\n", "b.txt": "staged\n"})
	f.Git(f.Repo, "add", "b.txt")
	f.Write(f.Repo, enginetest.Files{"b.txt": "unstaged\r\n"})

	assert.ErrorContains(t, f.Refusal(f.Land.Merge(f.Ctx, ref, api.Merge{})), "a.txt")
	assert.Equal(t, "mine\n", f.Read(f.Repo, "a.txt"))

	f.Git(f.Repo, "checkout", "a.txt")
	f.OK(f.Land.Merge(f.Ctx, ref, api.Merge{}))
	assert.Equal(t, "task\n", f.Read(f.Repo, "a.txt"))
	assert.Equal(t, "MM b.txt", f.Git(f.Repo, "status", "--porcelain"))
	assert.Equal(t, "unstaged\r\n", f.Read(f.Repo, "b.txt"))
	assert.ErrorContains(t, f.Refusal(f.Land.Merge(f.Ctx, ref, api.Merge{})), "merged")
	assert.ErrorContains(t, f.Refusal(f.Tasks.Continue(f.Ctx, ref, api.Continuation{Prompt: "More"})), "merged")
}

func TestAConflictChangesNothingAndNamesTheFiles(t *testing.T) {
	f := enginetest.New(t)
	ref := f.Settled(enginetest.Files{"a.txt": "task\n"})
	f.Commit(f.Repo, enginetest.Files{"a.txt": "theirs\n"})
	head := f.Git(f.Repo, "rev-parse", "HEAD")

	refusal := f.Refusal(f.Land.Merge(f.Ctx, ref, api.Merge{}))
	assert.Equal(t, task.CodeConflict, refusal.Code)
	assert.Contains(t, refusal.Message, "a.txt")
	assert.Equal(t, head, f.Git(f.Repo, "rev-parse", "HEAD"))
	assert.Empty(t, f.Git(f.Repo, "status", "--porcelain"))
	assert.Equal(t, "task\n", f.Read(f.Show(ref).Worktree, "a.txt"))
	assert.Equal(t, task.Ready, f.Show(ref).State)
}

func TestUnprovenWorkIsMergedOnlyWhenConfirmed(t *testing.T) {
	f := enginetest.New(t)
	ref := f.Start("Go")
	f.Turn(ref).Write("a.txt", "partial\n")
	assert.Equal(t, task.CodeWrongState, f.Refusal(f.Land.Merge(f.Ctx, ref, api.Merge{Unproven: true})).Code)

	f.OK(f.Tasks.Stop(f.Ctx, ref))
	assert.Equal(t, task.OverruleUnproven, f.Refusal(f.Land.Merge(f.Ctx, ref, api.Merge{})).Confirm)
	f.OK(f.Land.Merge(f.Ctx, ref, api.Merge{Unproven: true}))
	assert.Equal(t, "partial\n", f.Read(f.Repo, "a.txt"))
}

func TestAMergeTakesOnlyWhatWasReviewedAndItsUndoLooksAgain(t *testing.T) {
	f := enginetest.New(t)
	ref := f.Settled(enginetest.Files{"a.txt": "reviewed\n"}, enginetest.Checked("true"))
	shown, err := f.Reviews.Changes(f.Ctx, ref, 0)
	require.NoError(t, err)
	f.Write(f.Show(ref).Worktree, enginetest.Files{"a.txt": "slipped in\n"})
	assert.Equal(t, task.CodeChanged, f.Refusal(f.Land.Merge(f.Ctx, ref, api.Merge{Reviewed: shown.To})).Code)

	f.OK(f.Land.Merge(f.Ctx, ref, api.Merge{Unproven: true}))
	f.OK(f.Land.Unmerge(f.Ctx, ref))
	assert.True(t, f.Show(ref).Edited)
	assert.Equal(t, task.StandingStale, f.Show(ref).Checks)
}

func TestATaskLandsOnItsOwnBase(t *testing.T) {
	f := enginetest.New(t)
	f.Git(f.Repo, "branch", "release")
	f.OK(f.Land.Merge(f.Ctx, f.Settled(enginetest.Files{"a.txt": "fix\n"}, enginetest.FromBase("release")), api.Merge{}))
	assert.Equal(t, "fix", f.Git(f.Repo, "show", "release:a.txt"))
	assert.Equal(t, "a\n", f.Read(f.Repo, "a.txt"))

	detached := f.Settled(enginetest.Files{"b.txt": "fix\n"}, enginetest.FromBase(f.Git(f.Repo, "rev-parse", "HEAD")))
	assert.Equal(t, task.CodeNoTarget, f.Refusal(f.Land.Merge(f.Ctx, detached, api.Merge{})).Code)
	f.OK(f.Land.Merge(f.Ctx, detached, api.Merge{Into: "release"}))
	assert.Equal(t, "fix", f.Git(f.Repo, "show", "release:b.txt"))
}
