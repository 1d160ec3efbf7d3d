package queue_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
)

func TestAPlanIsHeldEditedSentBackAndApproved(t *testing.T) {
	y := newYard(t)
	stop := y.serve()
	id := y.start("Improve it", "--plan", "--mode", "edit", "--check", "test -f done.txt")
	mode := func() task.Mode {
		detail, err := y.Client().Task(y.Ctx, task.ID(id))
		require.NoError(t, err)
		return detail.History[detail.Attempts-1].PlanMode
	}
	first := y.next(y.claude, "Plan first")
	assert.Equal(t, task.ModeHybrid, mode())
	const reading = "--tools=Read,Glob,Grep,WebFetch,WebSearch"
	assert.Contains(t, first.Args, reading)
	first.refused("delegate", proposal("Start early"), "unknown_tool", "delegate")
	y.Refuses("still running", "plan", "approve", id)
	first.Finish("Just do it.")
	waited := y.Drover("wait", id)
	assert.Equal(t, 3, waited.Code)
	assert.Contains(t, waited.Stdout, "Needs attention (plan)")
	y.Refuses("no steps", "plan", "approve", id, "--split")
	y.Refuses("empty", "plan", "edit", id, " ")
	require.Zero(t, y.Pipe("\ufeffDo it\r\nwell.\r\n", "plan", "edit", id, "-").Code)

	stop()
	y.serve()
	assert.Equal(t, "Do it\nwell.\n", y.Must("plan", "show", id))
	y.Must("continue", "--detach", id, "More detail")
	second := y.next(y.claude, "Revise this plan, which holds the user's edits:\n\nDo it\nwell.")
	assert.Contains(t, second.Args, reading)
	second.Write("early.txt", "oops\n")
	second.Finish("Write done.txt.")
	assert.Contains(t, y.settled(id, task.NeedsAttention).Detail, "changed files although it was told not to")
	y.Refuses("not ready (plan to approve)", "merge", id)

	y.Must("plan", "approve", id, "--detach")
	work := y.next(y.claude, "edited:\n\nWrite done.txt.")
	assert.Equal(t, first.Conversation, work.Flag("--resume"))
	assert.NotContains(t, work.Args, reading)
	assert.Empty(t, mode())
	work.Write("done.txt", "done\n")
	work.Finish("Done.")
	assert.Equal(t, task.StandingPassed, y.settled(id, task.Ready).Checks)
	y.Refuses("no plan waiting", "plan", "approve", id)

	id = y.start("Think", "--plan", "--mode", "mcp_only")
	y.next(y.claude, "Plan first")
	assert.Equal(t, task.ModeMCPOnly, mode(), "planning never raises the mode")
}

func TestAnAgentsOwnPlanIsApprovedAsSeveralTasks(t *testing.T) {
	y := newYard(t)
	y.serve()
	id := y.start("Make it better", "--mode", "edit")
	lead := y.next(y.claude, "Make it better")
	lead.refused("propose_plan", `{"plan":""}`, task.CodeInvalid, "empty")
	lead.call("propose_plan", `{"plan":"Two things.\n\n## Lay the ground\nAdd one.txt.\n\n## Build on it\nAdd two.txt."}`)
	lead.refused("delegate", proposal("Start early"), task.CodeAuthority, "before the plan is approved")
	lead.Finish("I have proposed a plan.")
	assert.Equal(t, task.PlanHeld, y.settled(id, task.NeedsAttention).Reason)

	y.Must("plan", "approve", id, "--split", "--detach")
	one := y.next(y.claude, "step 1 of the approved plan")
	assert.True(t, strings.HasPrefix(one.Prompt, "Lay the ground\nAdd one.txt.\n"), one.Prompt)
	one.Write("one.txt", "1\n")
	one.Finish("Added one.")
	two := y.next(y.claude, "step 2 of the approved plan")
	two.Write("two.txt", y.Read(two.Dir, "one.txt")+"2\n")
	two.Finish("Added two.")
	lead = y.next(y.claude, "Added two.")
	assert.Equal(t, []string{"one.txt"}, lead.call("take_subtask", about(one.id)).Files)
	assert.Equal(t, []string{"two.txt"}, lead.call("take_subtask", about(two.id)).Files)
	lead.Finish("Combined.")
	y.settled(id, task.Ready)
	assert.Contains(t, y.Drover("merge", id).Stderr, "2 subtasks closed")
	assert.Equal(t, "1\n2\n", y.Read(y.repo, "two.txt"))
}
