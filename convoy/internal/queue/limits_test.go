package queue

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
)

func TestAProjectsLimitHoldsOnlyItsOwnTasks(t *testing.T) {
	f := newFixture(t, 4)
	require.NoError(t, f.SetSettings(task.QueueSettings{PerProject: 1, ProjectLimits: map[task.ProjectID]int{"web": 2}}))
	inWeb := func(t *task.Task) { t.Workspaces[0].Project = "web" }
	f.add("shop1")
	f.add("shop2", by("codex"))
	f.add("web1", inWeb)
	f.add("web2", inWeb)
	assert.Equal(t, []task.Hold{running, task.HoldProjectLimit, running, running}, f.holds("shop1", "shop2", "web1", "web2"))
}

func TestShortMemoryNeverHoldsTheOnlyWork(t *testing.T) {
	f := newFixture(t, 4)
	require.NoError(t, f.SetSettings(task.QueueSettings{MinFreeMemoryMB: 2e9}))
	f.add("a")
	f.add("b")
	assert.Equal(t, []task.Hold{running, task.HoldMemory}, f.holds("a", "b"))
	f.finish("a")
	assert.Equal(t, []task.Hold{running}, f.holds("b"))
}

func TestTheReviewLimitCountsResultsAndHoldsOnlyNewTasks(t *testing.T) {
	f := newFixture(t, 4)
	require.NoError(t, f.SetSettings(task.QueueSettings{ReviewLimit: 2}))
	f.add("ready")
	f.finish("ready")
	f.add("working")
	f.add("new")
	f.add("continued", func(t *task.Task) { t.Last().Number = 2 })
	assert.Equal(t, []task.Hold{running, task.HoldReview, running}, f.holds("working", "new", "continued"))

	require.NoError(t, f.Stop(t.Context(), "continued"))
	require.NoError(t, f.become("ready", task.Discarded))
	f.Dispatch()
	assert.Equal(t, []task.Hold{running}, f.holds("new"))
}
