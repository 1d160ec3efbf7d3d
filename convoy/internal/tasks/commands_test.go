package tasks_test

import (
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

func TestBadInputIsRefusedAndCreatesNothing(t *testing.T) {
	f := enginetest.New(t)
	unborn := filepath.Join(f.Dir, "unborn")
	f.Git(f.Dir, "init", unborn)
	require.NoError(t, f.Roster.SetAgentPath(f.Ctx, "agy", api.AgentPath{Path: filepath.Join(f.Dir, "missing")}))

	for cause, spoil := range map[string]enginetest.Option{
		"Git repository":             enginetest.InRepo(f.UserHome),
		"nowhere":                    enginetest.InRepo(filepath.Join(f.Dir, "nowhere")),
		"not a full path":            enginetest.InRepo("shop"),
		"no commits":                 enginetest.InRepo(unborn),
		"same repository":            enginetest.InRepo(f.Repo, filepath.Join(f.Repo, ".git")),
		"In home: ":                  enginetest.InRepo(f.Repo, f.UserHome),
		`no agent "nobody"`:          enginetest.By("nobody"),
		"Antigravity cannot be used": enginetest.By("agy"),
		"no-such-branch":             enginetest.FromBase("no-such-branch"),
		"--output=x":                 enginetest.FromBase("--output=x"),
		"no task":                    enginetest.After(task.Ref{ID: "nothing"}),
		"with --after":               func(r *api.NewTask) { r.AfterMerge = true },
		"above zero":                 func(r *api.NewTask) { r.Budget.CostUSD = -1 },
		"does not exist":             func(r *api.NewTask) { r.Attach = []string{filepath.Join(f.Dir, "missing.png")} },
		"empty":                      func(r *api.NewTask) { r.Prompt = " \r\n" },
		"larger than 1 MiB":          func(r *api.NewTask) { r.Prompt = strings.Repeat("x", task.MaxPrompt+1) },
		"UTF-8":                      func(r *api.NewTask) { r.Prompt = "caf\xe9" },
	} {
		assert.ErrorContains(t, f.Refusal(f.Create("Do it", spoil)), cause)
	}

	assert.Empty(t, f.All())
	projects, err := f.Projects.Projects(f.Ctx)
	require.NoError(t, err)
	assert.Empty(t, projects)
	assert.Equal(t, "refs/heads/main", f.Git(f.Repo, "for-each-ref", "--format=%(refname)"))
	assert.NoDirExists(t, filepath.Join(f.Repo, ".git", "worktrees"))
}

func TestAStopEndsOneTaskAndLosesNoRequest(t *testing.T) {
	f := enginetest.New(t)
	f.SetSlots(2)
	stopped := f.Start("Stopped")
	other := f.Turn(f.Start("Other"))
	cancelled := f.Start("Cancelled")
	f.Turn(stopped).Write("a.txt", "partial\n")
	assert.Equal(t, task.CodeWrongState, f.Refusal(f.Tasks.Discard(f.Ctx, stopped)).Code)
	assert.Equal(t, task.CodeWrongState, f.Refusal(f.Tasks.Continue(f.Ctx, stopped, api.Continuation{Prompt: "More"})).Code)

	for _, ref := range []task.Ref{cancelled, stopped, stopped} {
		now, err := f.Tasks.Stop(f.Ctx, ref)
		require.NoError(t, err)
		assert.Equal(t, task.Stopped, now.State)
	}
	assert.Equal(t, 1, f.Show(stopped).Stat.Files)
	assert.NoDirExists(t, f.Show(cancelled).Worktree)
	assert.False(t, other.Stopped())

	f.Continue(cancelled)
	assert.Contains(t, f.Turn(cancelled).Prompt, "Cancelled", "a request that was never sent is not lost")
}

func TestAnEditedAndReorderedQueueIsStored(t *testing.T) {
	f := enginetest.New(t)
	f.SetSlots(1)
	require.NoError(t, f.Queue.Pause())
	first := f.Start("First")
	last := f.Start("Last")
	draft := f.Start("Draft", enginetest.AsDraft)
	require.NoError(t, f.Queue.MoveTask(last, api.Move{Before: first.ID}))
	assert.ErrorContains(t, f.Queue.MoveTask(draft, api.Move{}), "not in the queue")
	f.OK(f.Tasks.EditTask(f.Ctx, first, api.TaskEdit{Prompt: new("Reworded"), Options: &task.Options{Agent: "claude", Model: "small"}}))
	assert.ErrorContains(t, f.Refusal(f.Tasks.EditTask(f.Ctx, first, api.TaskEdit{Prompt: new("Lost"), Options: &task.Options{Agent: "nobody"}})), "no agent")
	f.OK(f.Tasks.Discard(f.Ctx, draft))
	f.OK(f.Tasks.Restore(f.Ctx, draft))
	assert.Equal(t, task.Draft, f.Show(draft).State)

	f.Restart()
	assert.Equal(t, []task.ID{last.ID, first.ID}, f.Queue.Status().Order)
	assert.False(t, f.Queue.Status().Pending, "nothing will start unasked")
	conversation, err := f.Tasks.Transcript(f.Ctx, first, api.Range{})
	require.NoError(t, err)
	require.Len(t, conversation.Entries, 1)
	assert.Equal(t, "Reworded", conversation.Entries[0].Text)

	require.NoError(t, f.Tasks.ResumeQueue(f.Ctx))
	turn := f.Turn(last)
	assert.ErrorContains(t, f.Refusal(f.Tasks.EditTask(f.Ctx, last, api.TaskEdit{Prompt: new("Too late")})), "left the queue")
	f.Commit(f.Repo, files{"b.txt": "newer\n"})
	f.OK(f.Tasks.EditTask(f.Ctx, draft, api.TaskEdit{Draft: new(false)}))
	turn.Finish("Done.")
	turn = f.AnyTurn()
	assert.Equal(t, "Reworded", turn.Prompt)
	assert.Equal(t, "small", turn.Model)
	turn.Finish("Done.")
	assert.Equal(t, "newer\n", f.Read(f.Turn(draft).Worktree, "b.txt"), "a draft starts from its base as it is then")
}

func TestAFollowerStartsFromItsPredecessorsResult(t *testing.T) {
	for _, order := range []string{"predecessor first", "follower first"} {
		t.Run(order, func(t *testing.T) {
			f := enginetest.New(t)
			first := f.Start("First")
			second := f.Start("Second", enginetest.InRepo(""), enginetest.After(task.Ref{ID: first.ID[:6]}))
			third := f.Start("Third", enginetest.After(second), func(r *api.NewTask) { r.AfterMerge = true })
			assert.Contains(t, f.Held(second, task.HoldAfter), first.ID)

			f.Work(first, files{"a.txt": "one\n", "new.txt": "new\n"})
			turn := f.Turn(second)
			assert.Equal(t, "one\n", f.Read(turn.Worktree, "a.txt"))
			turn.Write("a.txt", "two\n")
			assert.Equal(t, 1, turn.Finish("Done.").Stat.Files, "its review shows only its own work")
			assert.Contains(t, f.Held(third, task.HoldAfter), "to be merged")

			merge := func(ref task.Ref) string {
				closed, err := f.Land.Merge(f.Ctx, ref, api.Merge{})
				require.NoError(t, err)
				return strings.Join(closed.Notes, "\n")
			}
			if order == "predecessor first" {
				merge(first)
				merge(second)
			} else {
				assert.Contains(t, merge(second), "work of task "+first.ID)
				assert.Contains(t, merge(first), "already in main")
			}
			assert.Equal(t, "two\nnew\n", f.Read(f.Repo, "a.txt")+f.Read(f.Repo, "new.txt"))
			assert.Equal(t, task.Merged, f.Show(first).State)
			assert.Equal(t, f.Git(f.Repo, "rev-parse", "main"), f.Git(f.Turn(third).Worktree, "rev-parse", "HEAD"))
		})
	}
}

func TestAFailedPredecessorHoldsItsFollowerUntilItIsReady(t *testing.T) {
	f := enginetest.New(t)
	first := f.Start("First")
	second := f.Start("Second", enginetest.After(first))
	assert.ErrorContains(t, f.Refusal(f.Tasks.EditTask(f.Ctx, second, api.TaskEdit{After: &task.After{Task: second.ID}})), "cycle")
	assert.ErrorContains(t, f.Refusal(f.Create("Go", enginetest.After(first), enginetest.FromBase("main"))), "takes no base")

	f.Turn(first).Fail(task.Protocol)
	assert.Contains(t, f.Held(second, task.HoldAfterFailed), "“First” (task "+string(first.ID)+"), which it follows, needs attention")
	f.Continue(first)
	f.Work(first, nil)
	f.Turn(second)
}

func TestARestoredTaskIsJudgedByItsFilesAsTheyAreNow(t *testing.T) {
	f := enginetest.New(t)
	ref := f.Settled(files{"a.txt": "checked\n"}, enginetest.Checked("true"))
	f.Write(f.Show(ref).Worktree, files{"a.txt": "by hand\n"})
	f.OK(f.Tasks.Discard(f.Ctx, ref))

	restored, err := f.Tasks.Restore(f.Ctx, ref)
	require.NoError(t, err)
	assert.True(t, restored.Edited)
	assert.Equal(t, task.StandingStale, restored.Checks)
}
