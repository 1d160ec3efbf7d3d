package batches_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/internal/enginetest"
	"drover/convoy/task"
)

func read(f *enginetest.Fixture, text string) api.NewBatch {
	list, err := f.Batches.ReadBatch(f.Ctx, api.BatchSource{Text: []byte(text), Repo: f.Repo, Dir: f.Repo})
	require.NoError(f.T, err)
	return api.NewBatch{Title: list.Title, Items: list.Items, Each: f.Request("")}
}

func create(f *enginetest.Fixture, request api.NewBatch) (api.CreatedBatch, []task.Ref) {
	created, err := f.Batches.CreateBatch(f.Ctx, request)
	require.NoError(f.T, err)
	var refs []task.Ref
	for _, id := range created.Members {
		refs = append(refs, id.Whole())
	}
	return created, refs
}

func TestEachItemGetsItsProjectAgentAndPredecessors(t *testing.T) {
	f := enginetest.New(t)
	f.Project(task.ProjectSettings{Checks: []string{"true"}})
	web := f.NewRepo("web")
	relative, err := filepath.Rel(f.Repo, web)
	require.NoError(t, err)
	request := read(f, "# Tonight\n- Last (after 2, 3)\n- SHOP: One\n  more\n- Two\n  project: "+relative+"\n  agent: agy")
	request.Each.Model = "opus"
	request.Each.Draft = true
	created, refs := create(f, request)

	assert.Equal(t, "Tonight", created.Title)
	require.Len(t, created.Notes, 1)
	assert.Contains(t, created.Notes[0], "web has no checks")
	last, one, two := f.Show(refs[0]), f.Show(refs[1]), f.Show(refs[2])
	assert.Equal(t, []task.ID{one.ID, two.ID}, last.After.Tasks())
	assert.Equal(t, []string{"One\nmore", f.Repo, "claude", "opus"}, []string{one.Prompt, one.Repo, string(one.Agent), one.Model})
	assert.Equal(t, []string{"Two", web, "agy", ""}, []string{two.Prompt, two.Repo, string(two.Agent), two.Model})
	assert.NotEqual(t, last.Worktree, one.Worktree)
	assert.Equal(t, "drover/"+string(one.ID)+"/one", one.Branch)
	assert.Equal(t, created.ID, two.Batch)
	assert.True(t, two.Autopilot.On())
}

func TestOneRefusedItemStoresNothing(t *testing.T) {
	f := enginetest.New(t)
	f.Write(f.Repo, enginetest.Files{"docs/a.md": "a"})
	for item, problem := range map[string]string{
		"b (project: docs)":  "There is no project “docs”",
		"b (agent: nobody)":  "nobody",
		"b (after 2)":        "cycle (2 after 2)",
		"b (after 7)":        "no item of the list",
		"b (project: ../..)": "repository",
	} {
		refusal := f.Refusal(f.Batches.CreateBatch(f.Ctx, read(f, "- a\n- "+item)))
		assert.Contains(t, refusal.Message, "item 2 on line 2, “b”")
		assert.Contains(t, refusal.Message, problem)
	}
	edited := read(f, "- a\n- b (after 1)")
	edited.Items = edited.Items[1:]
	assert.Contains(t, f.Refusal(f.Batches.CreateBatch(f.Ctx, edited)).Message, "item 1, which is not in the batch")
	late := read(f, "- a")
	late.Deadline = f.Now()
	assert.Contains(t, f.Refusal(f.Batches.CreateBatch(f.Ctx, late)).Message, "deadline has passed")

	assert.Empty(t, f.All())
	projects, err := f.Projects.Projects(f.Ctx)
	require.NoError(t, err)
	assert.Empty(t, projects)
}

func TestTurnsStartBetweenTheStartAndTheDeadline(t *testing.T) {
	f := enginetest.New(t)
	f.SetSlots(1)
	request := read(f, "- a\n- b")
	request.Each.Autopilot = new(false)
	request.Start = f.Now().Add(time.Hour)
	request.Deadline = f.Now().Add(2 * time.Hour)
	created, refs := create(f, request)
	f.Restart()
	assert.Contains(t, f.Held(refs[0], task.HoldBatchStart), "The batch starts")
	assert.True(t, f.Queue.Status().Pending, "the engine must stay for the start")

	f.Commit(f.Repo, enginetest.Files{"evening.txt": "x"})
	f.Pass(time.Hour)
	turn := f.Turn(refs[0])
	assert.FileExists(t, filepath.Join(turn.Worktree, "evening.txt"))
	f.Pass(time.Hour)
	assert.Equal(t, task.Ready, turn.Finish("Done.").State)
	assert.Contains(t, f.Held(refs[1], task.HoldBatchDeadline), "drover batch edit "+string(created.ID))
	assert.False(t, f.Queue.Status().Pending)

	f.Continue(refs[0])
	f.Turn(refs[0]).Finish("Done, as asked.")
	assert.Equal(t, task.HoldBatchDeadline, f.Show(refs[1]).Hold)
	f.OK(f.Batches.EditBatch(f.Ctx, created.ID[:4], api.BatchEdit{Deadline: &time.Time{}}))
	f.Turn(refs[1])
}

func TestTheBudgetCountsSubtasksAndForgottenTasksOnAnyDay(t *testing.T) {
	f := enginetest.New(t)
	f.SetSlots(1)
	request := read(f, "- a\n- b")
	request.Each.Autopilot = new(false)
	request.Each.Plan = true
	request.Budget.Tokens = 450
	created, refs := create(f, request)
	f.Turn(refs[0]).Finish("Done.")
	f.OK(f.Tasks.Discard(f.Ctx, refs[0]))
	f.OK(f.Tasks.Forget(f.Ctx, refs[0]))

	parent := f.Turn(refs[1])
	f.OK(parent.Call("propose_plan", `{"plan":"## One\nDo one.\n\n## Two\nDo two."}`))
	parent.Finish("Planned.")
	split, err := f.Subtasks.ApprovePlan(f.Ctx, refs[1], api.Approval{Split: true})
	require.NoError(t, err)
	first, second := split.Subtasks[0].ID.Whole(), split.Subtasks[1].ID.Whole()
	f.Turn(first).Finish("Done.")
	f.Pass(48 * time.Hour)
	assert.Contains(t, f.Held(second, task.HoldBatchBudget), "450 of 450 tokens")
	assert.Contains(t, f.Refusal(f.Tasks.Continue(f.Ctx, first, api.Continuation{Prompt: "More"})).Message, "drover batch edit")

	raised, err := f.Batches.EditBatch(f.Ctx, created.ID, api.BatchEdit{Budget: &task.Budget{Tokens: 451}})
	require.NoError(t, err)
	assert.Empty(t, raised.Hold)
	assert.Equal(t, created.Members[1:], raised.Members)
	f.Turn(second)
}

func TestTheAutopilotRepairsNothingPastALimit(t *testing.T) {
	for why, limits := range map[string]task.BatchLimits{
		"budget is spent": {Budget: task.Budget{Tokens: 150}},
		"deadline passed": {Deadline: time.Now().Add(time.Hour)},
	} {
		t.Run(why, func(t *testing.T) {
			f := enginetest.New(t)
			request := read(f, "- a")
			request.Each.Checks = []string{"test ! -f broken"}
			request.BatchLimits = limits
			_, refs := create(f, request)
			turn := f.Turn(refs[0])
			f.Pass(2 * time.Hour)
			turn.Write("broken", "")
			settled := turn.Finish("Done.")
			assert.Equal(t, task.NeedsAttention, settled.State)
			require.NotEmpty(t, settled.Autopilot.Steps)
			assert.Contains(t, settled.Autopilot.Steps[len(settled.Autopilot.Steps)-1].Why, why)
		})
	}
}

func TestABatchGoesWithItsLastTask(t *testing.T) {
	f := enginetest.New(t)
	request := read(f, "- a")
	request.Each.Draft = true
	created, refs := create(f, request)
	f.OK(f.Tasks.Discard(f.Ctx, refs[0]))
	f.OK(f.Tasks.Forget(f.Ctx, refs[0]))
	assert.Equal(t, task.CodeNotFound, f.Refusal(f.Batches.Batch(f.Ctx, created.ID)).Code)
}
