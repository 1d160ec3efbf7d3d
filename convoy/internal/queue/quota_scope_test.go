package queue

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
)

func onModel(model string) func(*task.Task) {
	return func(t *task.Task) { t.Last().Model = model }
}

func taskOf(a *task.Attempt) *task.Task { return &task.Task{Attempts: []task.Attempt{*a}} }

func (f *fixture) meetLimit(model string, scope task.LimitScope, resetsIn time.Duration) {
	verdict := task.Verdict{State: task.NeedsAttention, Reason: task.Quota, LimitScope: scope, ResetsAt: f.clock().Add(resetsIn)}
	require.NoError(f.t, f.NoteVerdict(taskOf(&task.Attempt{Options: task.Options{Agent: "claude", Model: model}}), verdict))
}

func TestALimitOnOneModelHoldsNoOther(t *testing.T) {
	f := newFixture(t, 8)
	const week = 7 * 24 * time.Hour
	opus := task.LimitScope{Family: "opus"}
	f.meetLimit("opus", opus, week)
	f.add("long", onModel("claude-Opus-5-6[1m]"))
	f.add("sonnet", onModel("sonnet"))
	f.add("unnamed")
	assert.Equal(t, []task.Hold{task.HoldQuota, running, running}, f.holds("long", "sonnet", "unnamed"))
	assert.Contains(t, f.HoldOn(Key{Task: "long"}).Why, "opus on claude")

	f.meetLimit("", opus, week)
	f.add("next")
	assert.Equal(t, []task.Hold{task.HoldQuota}, f.holds("next"), "the CLI's own choice turned out to be under the limit")

	good := &task.Attempt{Options: task.Options{Agent: "claude", Model: "sonnet"}, Started: time.Now().Add(time.Second)}
	require.NoError(t, f.NoteVerdict(taskOf(good), task.Verdict{State: task.Ready}))
	f.meetLimit("sonnet", task.LimitScope{}, time.Hour)
	f.add("haiku", onModel("haiku"))
	assert.Equal(t, []task.Hold{task.HoldQuota}, f.holds("haiku"))
	f.pass(2 * time.Hour)
	assert.Equal(t, []task.Hold{running, task.HoldQuota}, f.holds("haiku", "long"), "each limit ends in its own time")
}

func TestALimitAtOneProviderHoldsNoOther(t *testing.T) {
	f := newFixture(t, 8)
	f.meetLimit("openai/a", task.LimitScope{Provider: "openai"}, time.Hour)
	f.add("same", onModel("openai/b"))
	f.add("routed", onModel("openrouter/openai/b"))
	assert.Equal(t, []task.Hold{task.HoldQuota, running}, f.holds("same", "routed"))

	require.NoError(t, f.SetSettings(task.QueueSettings{Fallbacks: map[task.AgentID]task.Login{"claude": {Agent: "codex"}}}))
	_, can := f.Fallback(taskOf(&task.Attempt{Options: task.Options{Agent: "claude", Model: "openai/b"}}))
	assert.True(t, can)
	_, can = f.Fallback(taskOf(&task.Attempt{Options: task.Options{Agent: "claude", Model: "google/c"}}))
	assert.False(t, can, "it needs none")
}

func TestAPauseOfAnEarlierReleaseCoversItsWholeLogin(t *testing.T) {
	var pause task.QuotaPause
	require.NoError(t, json.Unmarshal([]byte(`{"agent":"claude","since":"2030-05-01T10:00:00Z","until":"2030-05-02T10:00:00Z","reported":true,"strikes":1}`), &pause))
	assert.True(t, pause.Covers(task.Options{Agent: "claude", Model: "haiku"}))
	assert.False(t, pause.Covers(task.Options{Agent: "claude", Account: "work"}))
}
