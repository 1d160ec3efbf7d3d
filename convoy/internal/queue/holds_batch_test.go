package queue

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
)

func (f *fixture) addBatch(limits task.BatchLimits) (inBatch func(*task.Task)) {
	require.NoError(f.t, f.Store.AddBatch(task.Batch{ID: "night", BatchLimits: limits}, nil, nil))
	return func(t *task.Task) { t.Batch = "night" }
}

func TestTheComputerStaysAwakeForABatchsStartButNotPastItsDeadline(t *testing.T) {
	f := newFixture(t, 1)
	require.NoError(t, f.SetSettings(task.QueueSettings{KeepAwake: true}))
	f.add("a", f.addBatch(task.BatchLimits{Start: noon.Add(time.Hour), Deadline: noon.Add(2 * time.Hour)}))
	assert.True(t, f.needsComputerAwake())
	f.pass(3 * time.Hour)
	assert.Equal(t, []task.Hold{task.HoldBatchDeadline}, f.holds("a"))
	assert.False(t, f.needsComputerAwake())
}

func TestADeadlineLetsARunningTurnHaveItsSubtasks(t *testing.T) {
	f := newFixture(t, 4)
	inBatch := f.addBatch(task.BatchLimits{Deadline: noon.Add(time.Hour)})
	subtaskOf := func(parent task.ID) func(*task.Task) {
		return func(t *task.Task) {
			t.Parent = parent
			t.Last().Cause = task.CauseDelegated
		}
	}
	f.add("running", inBatch)
	f.add("settled", inBatch)
	f.finish("settled")
	f.pass(time.Hour)
	f.add("a", inBatch, subtaskOf("running"))
	f.add("b", inBatch, subtaskOf("settled"))
	assert.Equal(t, []task.Hold{running, task.HoldBatchDeadline}, f.holds("a", "b"))
}

func TestADraftThatIsQueuedAfterTheDeadlineWasAskedFor(t *testing.T) {
	f := newFixture(t, 1)
	inBatch := f.addBatch(task.BatchLimits{Deadline: noon.Add(-time.Hour)})
	f.add("a", inBatch, func(t *task.Task) { t.Last().Queued = noon })
	assert.Equal(t, []task.Hold{running}, f.holds("a"))
}
