package queue_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
	"drover/tests/harness"
)

func TestAUsageLimitPausesItsLoginUntilTheReset(t *testing.T) {
	y := newYard(t)
	stop := y.serve()
	verdict := make(chan harness.Result)
	go func() { verdict <- y.Drover("run", "--agent", "claude", "--repo", y.repo, "Long job") }()
	first := y.turn("Long job")
	id := first.Getenv("DROVER_TASK")
	y.hitLimit(first, 3*time.Hour)
	result := <-verdict
	assert.Equal(t, 3, result.Code)
	assert.Contains(t, result.Stderr, "goes on by itself")

	next := y.start("Next")
	y.held(next, task.HoldQuota, "Usage limit: claude")
	y.Must("stop", next)
	y.Start("agy", y.repo, "Another login")
	y.agy.Turn()

	stop()
	y.serve()
	y.pass(3 * time.Hour)
	assert.Equal(t, y.time().Add(time.Minute), y.settled(id, task.NeedsAttention).ResumesAt)
	assert.True(t, y.queue().Pending)
	y.pass(time.Minute)
	again := y.claude.Turn()
	assert.Contains(t, again.Prompt, "Long job")
	assert.Equal(t, first.Conversation, again.Flag("--resume"))
	again.Finish("Done.")
	y.settled(id, task.Ready)
	assert.Empty(t, y.queue().QuotaPauses)
}

func TestWithNoResetTheWaitGrowsButTheUserNeedNotWait(t *testing.T) {
	y := newYard(t)
	y.serve()
	id := y.start("Job")
	waits := func(resetsIn time.Duration) time.Duration {
		y.hitLimit(y.claude.Turn(), resetsIn)
		return y.settled(id, task.NeedsAttention).ResumesAt.Sub(y.time())
	}
	require.Equal(t, 30*time.Minute, waits(0))
	y.pass(30 * time.Minute)
	require.Equal(t, time.Hour, waits(-time.Hour), "a reset in the past says nothing")
	y.pass(time.Hour)
	require.Equal(t, 4*time.Minute, waits(time.Second), "nor may a near one make a tight loop")

	y.Must("continue", "--detach", id, "Now")
	require.Equal(t, 4*time.Minute, waits(0))
	y.Must("queue", "resume")
	require.Equal(t, 4*time.Hour, waits(0))

	assert.Zero(t, y.Task("stop", id).ResumesAt)
	y.pass(24 * time.Hour)
	assert.Equal(t, 5, y.show(id).Attempts)
	assert.False(t, y.queue().Pending)
}

func TestTheFallbackTakesOverWhatRanAndWhatWaits(t *testing.T) {
	y := newYard(t)
	y.serve()
	y.Refuses("another agent", "queue", "fallback", "claude")
	y.Refuses("no account", "queue", "fallback", "claude", "--account", "work")
	y.Must("queue", "fallback", "claude", "--agent", "agy")
	id := y.start("Job", "--model", "opus")
	turn := y.turn("Job")
	turn.Write("a.txt", "half\n")
	y.hitLimit(turn, 5*time.Hour)
	assert.Contains(t, y.settled(id, task.NeedsAttention).Advice, "handed to agy")

	y.start("Queued")
	y.pass(0)
	assert.Contains(t, y.agy.Turn().Prompt, "Queued")
	y.pass(time.Minute)
	turn = y.agy.Turn()
	assert.Contains(t, turn.Prompt, "a.txt", "it is told what was done")
	assert.Empty(t, turn.Flag("--model")+turn.Flag("--conversation"))
	turn.Finish("Done.")
	y.settled(id, task.Ready)
}

func TestAnAPIKeyAccountTakesOverFromTheSignIn(t *testing.T) {
	y := newYard(t)
	y.Keyring()
	added := y.Pipe("sk-test-0123456789", "account", "add", "work", "--agent", "claude")
	require.Zero(t, added.Code, added.Stderr)
	y.Must("queue", "fallback", "claude", "--account", "work")
	y.Must("queue", "set", "--limit", "1")
	y.start("Job")
	y.start("Queued")
	y.hitLimit(y.turn("Job"), time.Hour)
	assert.Equal(t, "sk-test-0123456789", y.turn("Queued").Getenv("ANTHROPIC_API_KEY"))
}

func TestAFallbackThatCannotStartLeavesTheTaskWaiting(t *testing.T) {
	y := newYard(t)
	y.serve()
	y.Must("queue", "fallback", "claude", "--agent", "pi")
	y.Drover("agents", "set", "pi", "--path", y.Dir+"/missing")
	id := y.start("Job")
	y.hitLimit(y.turn("Job"), time.Hour)
	y.settled(id, task.NeedsAttention)
	y.pass(time.Minute)
	assert.Contains(t, y.show(id).Advice, "fallback cannot take over")
	y.pass(time.Hour)
	y.claude.Turn()
}

func TestBudgetsStopFurtherTurnsAndSayWhatIsUnknown(t *testing.T) {
	y := newYard(t)
	y.serve()
	y.Refuses("above zero", "run", "--agent", "claude", "--repo", y.repo, "--budget-usd", "-1", "Go")
	id := y.start("Job", "--budget-tokens", "150")
	turn := y.turn("Job")
	y.Must("send", "--after-turn", id, "More")
	turn.Finish("Done.")
	assert.Len(t, y.settled(id, task.Ready).FollowUps, 1)
	y.Refuses("150 of 150 tokens", "continue", id, "Go on")
	y.Must("queue", "edit", id, "--budget-tokens", "1000")

	costless := y.Start("agy", y.repo, "No cost is reported").ID
	y.agy.Turn().Finish("Done.")
	y.settled(string(costless), task.Ready)
	y.Must("queue", "set", "--day-usd", "0.02")
	y.Must("send", id)
	y.held(id, task.HoldDayBudget, "$0.02 of $0.02; usage unknown for 1 turn")
	assert.True(t, y.queue().Pending)
	y.pass(48 * time.Hour)
	y.turn("More")
}
