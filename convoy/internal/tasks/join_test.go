package tasks_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/internal/enginetest"
	"drover/convoy/task"
)

func afterAll(merged bool, refs ...task.Ref) enginetest.Option {
	var ids []task.ID
	for _, ref := range refs {
		ids = append(ids, ref.ID)
	}
	return func(r *api.NewTask) { r.Follow(task.AfterAll(ids, merged)) }
}

func TestATaskStartsFromTheWorkOfAllThatItFollowsAndLeavesOnlyAfterThem(t *testing.T) {
	f := enginetest.New(t)
	remote := filepath.Join(f.Dir, "remote.git")
	f.Git(f.Dir, "clone", "--bare", f.Repo, remote)
	f.Git(f.Repo, "remote", "add", "origin", remote)
	root := f.Settled(enginetest.Files{"root": "1\n"})
	left := f.Settled(enginetest.Files{"root": "2\n"}, enginetest.After(root))
	right := f.Start("Right", enginetest.After(root))
	last := f.Start("Last", afterAll(false, left, right))
	assert.Contains(t, f.Held(last, task.HoldAfter), "“Right”")
	assert.Equal(t, right.ID, f.Show(last).WaitsFor)
	f.Work(right, enginetest.Files{"right": "r\n"})

	turn := f.Turn(last)
	assert.Equal(t, "2\n", f.Read(turn.Worktree, "root"))
	assert.Equal(t, "r\n", f.Read(turn.Worktree, "right"))
	turn.Write("right", "r\nlast\n")
	assert.Equal(t, 1, turn.Finish("Done.").Stat.Files, "only its own change")

	refusal := f.Refusal(f.Land.Merge(f.Ctx, last, api.Merge{Unproven: true}))
	assert.Contains(t, refusal.Message, "First merge or discard "+string(root.ID))
	assert.Equal(t, refusal.Message, f.Refusal(f.Land.Push(f.Ctx, last, api.Push{})).Message)
	assert.Equal(t, refusal.Message, f.Refusal(f.Land.UpdateFromBase(f.Ctx, last, api.UpdateFromBase{})).Message)

	// The work of root lands with left, though root stays open.
	f.OK(f.Land.Merge(f.Ctx, left, api.Merge{}))
	assert.Contains(t, f.Refusal(f.Land.Merge(f.Ctx, last, api.Merge{})).Message, "discard "+string(right.ID)+".")
	f.OK(f.Land.Merge(f.Ctx, right, api.Merge{}))

	pushed, err := f.Land.Push(f.Ctx, last, api.Push{})
	require.NoError(t, err)
	assert.Equal(t, "Last", f.Git(f.Repo, "log", "--format=%s", "main.."+pushed.Pushed.Commit), "no commit of Drover's own is published")
	f.OK(f.Land.Merge(f.Ctx, last, api.Merge{}))
	assert.Equal(t, "right", f.Git(f.Repo, "show", "--name-only", "--format=", "main"))
	assert.Equal(t, "r\nlast\n", f.Read(f.Repo, "right"))
}

func TestPredecessorsThatConflictHoldATaskUntilItIsEdited(t *testing.T) {
	f := enginetest.New(t)
	a := f.Settled(enginetest.Files{"same": "a\n"})
	b := f.Settled(enginetest.Files{"same": "b\n"})
	c := f.Settled(enginetest.Files{"other": "c\n"})
	last := f.Start("Last", afterAll(false, a, b, c))
	assert.Contains(t, f.Held(last, task.HoldAfterConflict), "in same. Merge the others")
	assert.Equal(t, b.ID, f.Show(last).WaitsFor)

	f.OK(f.Tasks.Discard(f.Ctx, b))
	assert.Contains(t, f.Held(last, task.HoldAfterFailed), "was discarded")
	assert.Contains(t, f.Refusal(f.Tasks.Forget(f.Ctx, b)).Message, "follows "+string(b.ID))

	f.OK(f.Tasks.EditTask(f.Ctx, last, api.TaskEdit{After: new(task.AfterAll([]task.ID{a.ID[:6], c.ID, a.ID}, false))}))
	assert.Equal(t, []task.ID{a.ID, c.ID}, f.Work(last, enginetest.Files{"last": "l\n"}).After.Tasks())

	// A follower of that task waits for the same merges, and the merge queue finds the order.
	next := f.Settled(enginetest.Files{"last": "next\n"}, enginetest.After(last))
	f.OK(f.Tasks.Discard(f.Ctx, c))
	f.OK(f.Land.QueueMerges(f.Ctx, api.QueueMerges{Tasks: []task.ID{next.ID, last.ID, a.ID}}))
	merged, err := f.Land.AwaitMerge(f.Ctx, next)
	require.NoError(t, err)
	assert.Equal(t, task.Merged, merged.State)
	assert.Equal(t, "last\nsame", f.Git(f.Repo, "diff", "--name-only", "main~3", "main"), "the discarded work stays out")

	f.OK(f.Tasks.Forget(f.Ctx, c))
	assert.Equal(t, []task.ID{a.ID}, f.Show(last).After.Tasks())
}

func TestACycleThroughAnyPredecessorIsRefused(t *testing.T) {
	f := enginetest.New(t)
	a := f.Start("A", enginetest.AsDraft)
	b := f.Start("B", enginetest.AsDraft)
	c := f.Start("C", enginetest.AsDraft, afterAll(false, a, b))
	refusal := f.Refusal(f.Tasks.EditTask(f.Ctx, b, api.TaskEdit{After: new(task.AfterAll([]task.ID{a.ID, c.ID}, false))}))
	assert.Contains(t, refusal.Message, "cycle ("+string(b.ID+" after "+c.ID+" after "+b.ID)+")")
}

func TestOnAutopilotATaskStartsFromTheRehearsalOfThoseThatItFollows(t *testing.T) {
	f := enginetest.New(t)
	f.Project(task.ProjectSettings{Checks: []string{"true"}})
	a := f.Start("A", enginetest.OnAutopilot)
	b := f.Start("B", enginetest.OnAutopilot)
	onceMerged := f.Start("Once merged", enginetest.OnAutopilot, afterAll(true, a))
	byHand := f.Start("By hand", afterAll(true, a))
	both := f.Start("Both", enginetest.OnAutopilot, afterAll(false, a, b))

	f.Work(a, enginetest.Files{"log": "a\n"})
	turn := f.Turn(onceMerged)
	assert.Equal(t, "a\n", f.Read(turn.Worktree, "log"))
	turn.Write("once", "1\n")
	turn.Finish("Done.")
	assert.Contains(t, f.Held(byHand, task.HoldAfter), "to be merged")
	f.OK(f.Tasks.Stop(f.Ctx, byHand))

	f.Work(b, enginetest.Files{"log": "b\n"})
	repair := f.Turn(b)
	repair.Write("log", "a\nb\n")
	repair.Finish("Resolved.")
	turn = f.Turn(both)
	assert.Equal(t, "a\nb\n", f.Read(turn.Worktree, "log"))
	turn.Write("log", "a\nb\nboth\n")
	assert.Equal(t, 1, turn.Finish("Done.").Stat.Files)

	lines := f.Rehearsed()
	require.Len(t, lines, 4)
	for _, line := range lines {
		require.EqualValues(t, "passed", line.Standing, line.Why)
	}
	assert.Contains(t, f.Refusal(f.Land.Merge(f.Ctx, onceMerged, api.Merge{})).Message, string(a.ID))
	for _, line := range lines {
		f.OK(f.Land.Merge(f.Ctx, line.Task.Ref(), api.Merge{}))
	}
	assert.Equal(t, "a\nb\nboth\n", f.Read(f.Repo, "log"))
}
