package queue_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"drover/convoy/task"
)

func TestAnEditedAndReorderedQueueSurvivesACrash(t *testing.T) {
	y := newYard(t)
	engine := y.Serve()
	y.Must("queue", "set", "--limit", "1")
	y.Must("queue", "pause")
	first := y.start("First")
	draft := y.start("Draft", "--draft")
	y.Must("queue", "add", draft)
	y.Must("queue", "move", draft)
	y.Must("queue", "edit", first, "Reworded", "--model", "small")

	y.Crash(engine)
	assert.Equal(t, []task.ID{task.ID(draft), task.ID(first)}, y.queue().Order)
	y.held(first, task.HoldPaused, "paused")
	y.Must("queue", "cancel", draft)
	y.Must("queue", "resume")
	assert.Equal(t, "small", y.turn("Reworded").Flag("--model"))
	y.settled(draft, task.Stopped)
}

func TestTheQueuesFlagsReachTheirSettings(t *testing.T) {
	y := newYard(t)
	y.serve()
	y.Refuses("above zero", "queue", "set", "--per-agent", "-1")
	y.Must("queue", "set", "--agent", "claude", "--limit", "1", "--per-project", "2")
	y.Must("queue", "set", "--review-limit", "3", "--min-free-memory-mb", "4", "--day-usd", "5")
	y.Must("queue", "fallback", "claude", "--agent", "agy")
	y.Refuses("no account", "queue", "fallback", "claude", "--account", "work")
	assert.Equal(t, task.QueueSettings{
		AgentLimits: map[task.AgentID]int{"claude": 1}, PerProject: 2, ReviewLimit: 3, MinFreeMemoryMB: 4,
		DayBudget: task.Budget{CostUSD: 5}, Fallbacks: map[task.AgentID]task.Login{"claude": {Agent: "agy"}}, KeepAwake: true,
	}, y.queue().Settings)

	first := y.start("First", "--draft", "--budget-tokens", "150")
	assert.EqualValues(t, 150, y.show(first).Allowance.Budget.Tokens)
	y.Must("queue", "edit", first, "--budget-tokens", "1000")
	assert.EqualValues(t, 1000, y.show(first).Allowance.Budget.Tokens)
	second := y.Task("run", "--detach", "--agent", "claude", "--after", first[:6], "--once-merged", "Second")
	assert.Equal(t, &task.After{Task: task.ID(first), Merged: true}, second.After)
	y.Refuses("cycle", "queue", "edit", first, "--after", string(second.ID))
}
