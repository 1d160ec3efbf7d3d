package tasks_test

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

// hitLimit ends a task's turn on a usage limit, which resets after a while unless that is 0.
func hitLimit(f *enginetest.Fixture, ref task.Ref, resetsIn time.Duration) api.Task {
	turn := f.Turn(ref)
	verdict := turn.Failed(task.Quota)
	if resetsIn != 0 {
		verdict.ResetsAt = f.Now().Add(resetsIn)
	}
	parked := turn.End(verdict)
	// The queue hears of it just after the verdict is stored.
	f.Await(ref, func(api.Task) bool { return len(f.Queue.ParkedTasks()) > 0 })
	return parked
}

func setFallback(f *enginetest.Fixture, to task.Login) error {
	return f.Tasks.SetQueueSettings(task.QueueSettings{Fallbacks: map[task.AgentID]task.Login{"claude": to}})
}

func TestWithNoResetTheWaitGrowsButTheUserNeedNotWait(t *testing.T) {
	f := enginetest.New(t)
	ref := f.Start("Job")
	waits := func(resetsIn time.Duration) time.Duration { return hitLimit(f, ref, resetsIn).ResumesAt.Sub(f.Now()) }

	require.Equal(t, 30*time.Minute, waits(0))
	f.Pass(30 * time.Minute)
	require.Equal(t, time.Hour, waits(-time.Hour), "a reset in the past says nothing")
	f.Pass(time.Hour)
	require.Equal(t, 4*time.Minute, waits(time.Second), "nor may a near one make a tight loop")
	f.Continue(ref)
	require.Equal(t, 4*time.Minute, waits(0))
	require.NoError(t, f.Tasks.ResumeQueue(f.Ctx))
	require.Equal(t, 4*time.Hour, waits(0))

	f.OK(f.Tasks.Stop(f.Ctx, ref))
	f.Pass(24 * time.Hour)
	assert.Zero(t, f.Show(ref).ResumesAt)
	assert.Equal(t, 5, f.Show(ref).Attempts)
	assert.False(t, f.Queue.Status().Pending)
}

func TestTheFallbackTakesOverWhatRanAndWhatWaits(t *testing.T) {
	f := enginetest.New(t)
	assert.ErrorContains(t, setFallback(f, task.Login{Agent: "claude"}), "another agent")
	assert.ErrorContains(t, setFallback(f, task.Login{Agent: "claude", Account: "work"}), "no account")
	require.NoError(t, setFallback(f, task.Login{Agent: "agy"}))
	ref := f.Start("Job", func(r *api.NewTask) { r.Model = "opus" })
	assert.Contains(t, hitLimit(f, ref, 5*time.Hour).Advice, "handed to agy")

	queued := f.Start("Queued")
	f.Pass(0)
	assert.Equal(t, task.AgentID("agy"), f.Turn(queued).Agent)

	f.Pass(time.Minute)
	turn := f.Turn(ref)
	assert.Equal(t, task.Options{Agent: "agy", Mode: task.ModeDefault}, turn.Options)
	assert.Empty(t, turn.Resume)
	assert.Contains(t, turn.Prompt, "## Request 1\nJob")
}

func TestAnAPIKeyAccountTakesOverFromTheSignIn(t *testing.T) {
	f := enginetest.New(t)
	f.OK(f.Roster.AddAccount(f.Ctx, api.NewAccount{Agent: "claude", Name: "work", Key: "sk-test-0123456789"}))
	require.NoError(t, setFallback(f, task.Login{Agent: "claude", Account: "work"}))
	ref := f.Start("Job")
	hitLimit(f, ref, time.Hour)

	f.Pass(time.Minute)
	assert.Equal(t, "sk-test-0123456789", f.Turn(ref).Env.Get("ANTHROPIC_API_KEY"))
}

func TestAFallbackThatCannotStartLeavesTheTaskWaiting(t *testing.T) {
	f := enginetest.New(t)
	require.NoError(t, setFallback(f, task.Login{Agent: "agy"}))
	require.NoError(t, f.Roster.SetAgentPath(f.Ctx, "agy", api.AgentPath{Path: filepath.Join(f.Dir, "missing")}))
	ref := f.Start("Job")
	conversation := hitLimit(f, ref, time.Hour).Conversation

	f.Pass(time.Minute)
	assert.Contains(t, f.Show(ref).Advice, "fallback cannot take over")
	f.Pass(time.Hour)
	assert.Equal(t, conversation, f.Turn(ref).Resume)
}

func TestBudgetsStopFurtherTurnsAndSayWhatIsUnknown(t *testing.T) {
	f := enginetest.New(t)
	ref := f.Start("Job", func(r *api.NewTask) { r.Budget.Tokens = 150 })
	f.OK(f.Tasks.FollowUp(f.Ctx, ref, "More"))
	assert.Len(t, f.Work(ref, nil).FollowUps, 1)
	assert.ErrorContains(t, f.Refusal(f.Tasks.Continue(f.Ctx, ref, api.Continuation{Prompt: "Go on"})), "150 of 150 tokens")
	f.OK(f.Tasks.EditTask(f.Ctx, ref, api.TaskEdit{Budget: &task.Budget{Tokens: 1000}}))

	costless := f.Turn(f.Start("No cost is reported"))
	verdict := costless.Valid("Done.")
	verdict.Usage.CostUSD = nil
	costless.End(verdict)
	require.NoError(t, f.Tasks.SetQueueSettings(task.QueueSettings{DayBudget: task.Budget{CostUSD: 0.02}}))
	f.OK(f.Tasks.FollowUp(f.Ctx, ref, ""))
	assert.Contains(t, f.Held(ref, task.HoldDayBudget), "$0.02 of $0.02; usage unknown for 1 turn")
	assert.True(t, f.Queue.Status().Pending)

	f.Pass(48 * time.Hour)
	assert.Equal(t, "More", f.Turn(ref).Prompt)
}
