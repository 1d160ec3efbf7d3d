//go:build unix

package guard_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/internal/enginetest"
	"drover/convoy/task"
	"drover/convoy/touched"
)

// watchTurn guards a turn of a settled task, in which the agent makes the one call that act plays.
func watchTurn(f *enginetest.Fixture, ref task.Ref, act func() task.Tool) {
	t, err := f.Store.FindRef(ref)
	require.NoError(f.T, err)
	// The first turn may still be removing its own copy.
	journal := filepath.Join(f.Home.Private(), "tasks", string(ref.ID), "2.journal")
	saving := f.Guard.StartSaving(f.Ctx, t, journal)
	defer saving.Abandon()
	require.Empty(f.T, saving.Finish(f.Ctx, t.Workspace().Worktree, t.Workspaces, f.UserHome))
	call := act()
	call.Status = task.ToolDone
	var calls touched.Calls
	calls.Add([]task.Event{{Kind: task.EventTool, At: time.Now(), Tool: &call}})
	f.Guard.Inspect(f.Ctx, journal, &calls)
}

// harmedTask returns a task whose agent wrote over the user's untracked notes.txt.
func harmedTask(f *enginetest.Fixture) task.Ref {
	ref := f.Settled(enginetest.Files{"work.txt": "work\n"})
	f.Write(f.Repo, enginetest.Files{"notes.txt": "mine\n"})
	watchTurn(f, ref, func() task.Tool {
		f.Write(f.Repo, enginetest.Files{"notes.txt": "the agent's\n"})
		return task.Tool{Operation: task.OpEdit, Target: filepath.Join(f.Repo, "notes.txt")}
	})
	require.Equal(f.T, task.CheckoutChanged, f.Show(ref).Reason)
	return ref
}

func TestATaskThatPopsAnothersStashIsNotReady(t *testing.T) {
	f := enginetest.New(t)
	first := f.Settled(enginetest.Files{"first.txt": "1\n"})
	second := f.Settled(enginetest.Files{"second.txt": "2\n"})
	stashAndPop := func(meanwhile func()) {
		watchTurn(f, first, func() task.Tool {
			f.Git(f.Show(first).Worktree, "stash", "-u")
			meanwhile()
			return task.Tool{Operation: task.OpRun, Target: "git stash -u; git stash pop", Output: f.Git(f.Show(first).Worktree, "stash", "pop")}
		})
	}

	stashAndPop(func() {})
	assert.Equal(t, task.Ready, f.Show(first).State)
	stashAndPop(func() { f.Git(f.Show(second).Worktree, "stash", "-u") })
	assert.Equal(t, task.CheckoutChanged, f.Show(first).Reason)
}

func TestWorkCanStillBePutBackAfterLeavingIt(t *testing.T) {
	f := enginetest.New(t)
	ref := harmedTask(f)

	f.OK(f.Guard.PutBack(f.Ctx, ref, api.PutBack{Leave: true}))
	assert.Equal(t, task.Ready, f.Show(ref).State)
	assert.Equal(t, "the agent's\n", f.Read(f.Repo, "notes.txt"))

	f.OK(f.Guard.PutBack(f.Ctx, ref, api.PutBack{}))
	assert.Equal(t, "mine\n", f.Read(f.Repo, "notes.txt"))
	assert.Equal(t, task.CodeWrongState, f.Refusal(f.Guard.PutBack(f.Ctx, ref, api.PutBack{})).Code)
}

func TestWorkThatCouldNotBePutBackOutlivesItsTask(t *testing.T) {
	f := enginetest.New(t)
	ref := harmedTask(f)
	f.Write(f.Repo, enginetest.Files{"notes.txt": "later\n"})
	f.OK(f.Tasks.Discard(f.Ctx, ref))
	assert.Contains(t, f.Refusal(f.Tasks.Forget(f.Ctx, ref)).Error(), "only copy")

	result, err := f.Guard.PutBack(f.Ctx, ref, api.PutBack{})
	require.NoError(t, err)
	earlier := filepath.Join(f.Home.Private(), "your-work", string(ref.ID)+"-2-0")
	require.Len(t, result.Notes, 1)
	assert.Contains(t, result.Notes[0], earlier)

	f.OK(f.Tasks.Forget(f.Ctx, ref))
	assert.Equal(t, "later\n", f.Read(f.Repo, "notes.txt"))
	assert.Equal(t, "mine\n", f.Read(earlier, "notes.txt"))
}
