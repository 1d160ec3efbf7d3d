package queue_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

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
