package subtasks_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/internal/enginetest"
	"drover/convoy/task"
)

const twoSteps = "Two things.\n\n## Lay the ground\nAdd one.txt.\n\n## Build on it\nAdd two.txt."

func planFirst(r *api.NewTask) { r.Plan = true }

// split has a task's turn propose twoSteps, approves that as two subtasks, and returns them.
func split(f *enginetest.Fixture, turn *enginetest.Turn, parallel bool) (first, second task.Ref) {
	f.OK(turn.Call("propose_plan", fmt.Sprintf(`{"plan":%q}`, twoSteps)))
	require.Equal(f.T, task.PlanHeld, turn.Finish("I have proposed a plan.").Reason)
	parent, err := f.Subtasks.ApprovePlan(f.Ctx, turn.Ref(), api.Approval{Split: true, Parallel: parallel})
	require.NoError(f.T, err)
	require.Len(f.T, parent.Subtasks, 2)
	return parent.Subtasks[0].ID.Whole(), parent.Subtasks[1].ID.Whole()
}

func about(subtask task.Ref) string { return fmt.Sprintf(`{"subtask":%q}`, subtask.ID) }

// take returns the files that taking a subtask's changes has changed.
func take(parent *enginetest.Turn, subtask task.Ref) []string {
	type taken struct {
		Files []string `json:"changed_files"`
	}
	return enginetest.Result[taken](parent, "take_subtask", about(subtask)).Files
}

func TestPlanningOnlyReadsUntilThePlanIsApproved(t *testing.T) {
	f := enginetest.New(t)
	ref := f.Start("Improve it", planFirst, enginetest.InMode(task.ModeEdit), enginetest.Checked("test -f done.txt"))
	approve := func(a api.Approval) (api.Task, error) { return f.Subtasks.ApprovePlan(f.Ctx, ref, a) }
	first := f.Turn(ref)
	assert.Equal(t, task.ModeHybrid, first.Mode)
	assert.NotContains(t, first.Pass().ToolNames(), "delegate")
	assert.ErrorContains(t, f.Refusal(approve(api.Approval{})), "still running")
	assert.Equal(t, task.PlanHeld, first.Finish("Just do it.").Reason)
	assert.ErrorContains(t, f.Refusal(approve(api.Approval{Split: true})), "no steps")
	assert.ErrorContains(t, f.Refusal(f.Subtasks.EditPlan(f.Ctx, ref, " ")), "empty")

	f.OK(f.Subtasks.EditPlan(f.Ctx, ref, "\ufeffDo it\r\nwell.\r\n"))
	f.Restart()
	f.Continue(ref)
	second := f.Turn(ref)
	assert.Equal(t, task.ModeHybrid, second.Mode)
	assert.Contains(t, second.Prompt, "Revise this plan, which holds the user's edits:\n\nDo it\nwell.")
	second.Write("early.txt", "oops\n")
	assert.Contains(t, second.Finish("Write done.txt.").Detail, "changed files although it was told not to")
	assert.ErrorContains(t, f.Refusal(f.Land.Merge(f.Ctx, ref, api.Merge{})), "not ready (plan to approve)")

	f.OK(approve(api.Approval{}))
	work := f.Turn(ref)
	assert.Equal(t, task.ModeEdit, work.Mode)
	assert.Equal(t, first.Conversation, work.Resume)
	assert.Contains(t, work.Prompt, "edited:\n\nWrite done.txt.")
	work.Write("done.txt", "done\n")
	assert.Equal(t, task.StandingPassed, work.Finish("Done.").Checks)
	assert.ErrorContains(t, f.Refusal(approve(api.Approval{})), "no plan waiting")
}

func TestPlanningNeverRaisesTheMode(t *testing.T) {
	f := enginetest.New(t)
	assert.Equal(t, task.ModeMCPOnly, f.Turn(f.Start("Think", planFirst, enginetest.InMode(task.ModeMCPOnly))).Mode)
}

func TestThePlansStepsRunInOrderAndTheirParentCombinesThem(t *testing.T) {
	f := enginetest.New(t)
	ref := f.Start("Make it better", enginetest.InMode(task.ModeEdit))
	first, second := split(f, f.Turn(ref), false)

	one := f.Turn(first)
	assert.True(t, strings.HasPrefix(one.Prompt, "Lay the ground\nAdd one.txt.\n"), one.Prompt)
	one.Write("one.txt", "1\n")
	one.Finish("Added one.")
	two := f.Turn(second)
	two.Write("two.txt", f.Read(two.Worktree, "one.txt")+"2\n")
	two.Finish("Added two.")

	lead := f.Turn(ref)
	assert.Contains(t, lead.Prompt, "Added two.")
	assert.Equal(t, []string{"one.txt"}, take(lead, first))
	assert.Equal(t, []string{"two.txt"}, take(lead, second))
	lead.Finish("Combined.")
	merged, err := f.Land.Merge(f.Ctx, ref, api.Merge{})
	require.NoError(t, err)
	assert.Contains(t, strings.Join(merged.Notes, "\n"), "2 subtasks closed")
	assert.Equal(t, "1\n2\n", f.Read(f.Repo, "two.txt"))
}

func TestAProposalStaysWithinItsParentsAuthority(t *testing.T) {
	f := enginetest.New(t)
	parent := f.Turn(f.Start("Lead", enginetest.InMode(task.ModeEdit)))
	refused := func(turn *enginetest.Turn, subtasks string) error {
		return f.Refusal(turn.Call("delegate", `{"subtasks":[`+subtasks+`]}`))
	}
	const plain = `{"prompt":"Go"}`
	for subtasks, cause := range map[string]string{
		``:                                 "at least one",
		plain + `,{"prompt":" "}`:          "subtask 2: The prompt is empty",
		`{"prompt":"Go","account":"work"}`: "account",
		`{"prompt":"Go","agent":"pi","mode":"edit"}`:        "cannot give",
		`{"prompt":"Go","mode":"default"}`:                  "cannot give",
		`{"prompt":"Go","mode":"full"}`:                     "cannot give",
		`{"prompt":"Go","mode":"full_unconfined"}`:          "cannot give",
		strings.Repeat(plain+",", task.MaxSubtasks) + plain: "room for 8",
	} {
		assert.ErrorContains(t, refused(parent, subtasks), cause)
	}

	assert.ErrorContains(t, f.Refusal(parent.Call("propose_plan", `{"plan":""}`)), "empty")
	f.OK(parent.Call("propose_plan", `{"plan":"Think first."}`))
	assert.ErrorContains(t, refused(parent, plain), "before the plan is approved")

	reader := f.Turn(f.Start("Read", enginetest.InMode(task.ModeHybrid)))
	assert.ErrorContains(t, refused(reader, `{"prompt":"Go","mode":"edit"}`), "cannot give")
	assert.Len(t, f.All(), 2)
}

func TestAFamilySharesABudgetAndIsStoppedAndDiscardedTogether(t *testing.T) {
	f := enginetest.New(t)
	ref := f.Start("Lead", enginetest.InMode(task.ModeEdit), func(r *api.NewTask) { r.Budget.CostUSD = 0.04 })
	spender, working := split(f, f.Turn(ref), true)
	child := f.Turn(working)
	f.Work(spender, nil)
	assert.ErrorContains(t, f.Refusal(child.Call("delegate", `{"subtasks":[{"prompt":"More"}]}`)), "spent its budget")

	states := func() []task.State {
		return []task.State{f.Show(ref).State, f.Show(working).State, f.Show(spender).State}
	}
	f.OK(f.Tasks.Stop(f.Ctx, ref))
	assert.Equal(t, []task.State{task.Stopped, task.Stopped, task.Ready}, states())
	f.OK(f.Tasks.Discard(f.Ctx, ref))
	assert.Equal(t, []task.State{task.Discarded, task.Discarded, task.Discarded}, states())
	f.OK(f.Tasks.Restore(f.Ctx, ref))
	assert.Equal(t, []task.State{task.Stopped, task.Stopped, task.Ready}, states())
}

func TestALinkedParentTakesFromEveryProjectOrFromNone(t *testing.T) {
	f := enginetest.New(t)
	ref := f.Start("Lead", enginetest.InMode(task.ModeEdit), enginetest.InRepo(f.Repo, f.NewRepo("web")))
	child, idle := split(f, f.Turn(ref), false)
	f.OK(f.Tasks.Stop(f.Ctx, idle))
	f.Work(child, enginetest.Files{"shop/new.txt": "new\n", "web/new.txt": "the child's\n"})

	parent := f.Turn(ref)
	parent.Write("web/new.txt", "the parent's\n")
	assert.Equal(t, []string{"web/new.txt"}, f.Refusal(parent.Call("take_subtask", about(child))).Files)
	assert.NoFileExists(t, filepath.Join(parent.Worktree, "shop", "new.txt"))

	parent.Write("web/new.txt", "the child's\n")
	assert.Equal(t, []string{"shop/new.txt"}, take(parent, child))
}

func TestALinkedFamilyIsForgottenOnlyOnceItIsClosed(t *testing.T) {
	f := enginetest.New(t)
	web := f.NewRepo("web")
	ref := f.Start("Lead", enginetest.InMode(task.ModeEdit), enginetest.InRepo(f.Repo, web))
	first, second := split(f, f.Turn(ref), true)
	f.Work(first, enginetest.Files{"web/new.txt": "new\n"})
	f.OK(f.Tasks.Stop(f.Ctx, ref))
	f.OK(f.Tasks.Discard(f.Ctx, first))
	assert.ErrorContains(t, f.Refusal(f.Tasks.Forget(f.Ctx, first)), "is a subtask of")

	f.OK(f.Tasks.Discard(f.Ctx, ref))
	f.OK(f.Tasks.Forget(f.Ctx, first))
	f.OK(f.Tasks.Restore(f.Ctx, second))
	assert.ErrorContains(t, f.Refusal(f.Tasks.Forget(f.Ctx, ref)), "has a subtask that is still open")
	assert.Len(t, f.Show(ref).Children, 1)

	f.OK(f.Tasks.Discard(f.Ctx, second))
	forgotten, err := f.Tasks.Forget(f.Ctx, ref)
	require.NoError(t, err)
	assert.Equal(t, []task.ID{second.ID}, forgotten.Subtasks)
	assert.Empty(t, f.All())
	for _, repo := range []string{f.Repo, web} {
		assert.Equal(t, "refs/heads/main", f.Git(repo, "for-each-ref", "--format=%(refname)"))
	}
}
