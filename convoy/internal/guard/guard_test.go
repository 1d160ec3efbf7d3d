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

// harmedTask returns a ready task whose agent then wrote over the user's untracked notes.txt.
func harmedTask(f *enginetest.Fixture) task.Ref {
	ref := f.Settled(enginetest.Files{"work.txt": "work\n"})
	t, err := f.Store.FindRef(ref)
	require.NoError(f.T, err)
	f.Write(f.Repo, enginetest.Files{"notes.txt": "mine\n"})
	journal := filepath.Join(f.Home.Private(), "tasks", string(ref.ID), "1.journal")
	saving := f.Guard.StartSaving(f.Ctx, t, journal)
	defer saving.Abandon()
	require.Empty(f.T, saving.Finish(f.Ctx, t.Workspace().Worktree, t.Workspaces, f.UserHome))

	f.Write(f.Repo, enginetest.Files{"notes.txt": "the agent's\n"})
	edit := task.Tool{Operation: task.OpEdit, Target: filepath.Join(f.Repo, "notes.txt"), Status: task.ToolDone}
	var calls touched.Calls
	calls.Add([]task.Event{{Kind: task.EventTool, At: time.Now(), Tool: &edit}})
	f.Guard.Inspect(f.Ctx, journal, &calls)
	require.Equal(f.T, task.CheckoutChanged, f.Show(ref).Reason)
	return ref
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
	earlier := filepath.Join(f.Home.Private(), "your-work", string(ref.ID)+"-1-0")
	require.Len(t, result.Notes, 1)
	assert.Contains(t, result.Notes[0], earlier)

	f.OK(f.Tasks.Forget(f.Ctx, ref))
	assert.Equal(t, "later\n", f.Read(f.Repo, "notes.txt"))
	assert.Equal(t, "mine\n", f.Read(earlier, "notes.txt"))
}
