package queue

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
)

func countClosed(channels []<-chan struct{}) (n int) {
	for _, c := range channels {
		select {
		case <-c:
			n++
		default:
		}
	}
	return n
}

func TestATurnThatWaitsForAPersonCountsUnderNoLimit(t *testing.T) {
	for rule, settings := range map[task.Hold]task.QueueSettings{
		task.HoldSlots: {}, task.HoldAgentLimit: {PerAgent: 1}, task.HoldProjectLimit: {PerProject: 1}, task.HoldConvoyLimit: {},
	} {
		t.Run(string(rule), func(t *testing.T) {
			f := newFixture(t, 20)
			require.NoError(t, f.SetSettings(settings))
			join := func(*task.Task) {}
			switch rule {
			case task.HoldSlots:
				f.SetSlots(1)
			case task.HoldConvoyLimit:
				require.NoError(t, f.Store.PutConvoy(task.Convoy{ID: "c1", Limit: 1}))
				join = func(t *task.Task) { t.Convoy = "c1" }
			}
			var asking []task.ID
			for i := range 4 {
				id := task.ID(fmt.Sprint("ask", i))
				f.add(id, join)
				require.Equal(t, []task.Hold{running}, f.holds(id))
				f.SetAside(id)
				asking = append(asking, id)
			}
			f.add("works", join)
			f.add("next", join)
			assert.Equal(t, []task.Hold{running, rule}, f.holds("works", "next"))

			var returns []<-chan struct{}
			for _, id := range asking {
				returns = append(returns, f.TakeBack(id))
			}
			assert.Equal(t, 1, countClosed(returns), "answers may fill twice the limit")
			assert.Equal(t, rule, f.HoldOn(Key{Task: "ask1"}).Rule)
			f.finish("works")
			assert.Equal(t, 2, countClosed(returns))
			assert.Equal(t, []task.Hold{rule}, f.holds("next"), "nothing new starts over the limit")
		})
	}
}

func TestChecksGoBeforeTurnsThatHaveTheirAnswer(t *testing.T) {
	f := newFixture(t, 1)
	f.add("asks")
	f.SetAside("asks")
	f.add("works")
	f.add("checks", checking)
	returned := []<-chan struct{}{f.TakeBack("asks")}
	assert.Zero(t, countClosed(returned))

	f.finish("works")
	assert.Equal(t, []task.Hold{running}, f.holds("checks"))
	assert.Equal(t, 1, countClosed(returned))
}

func TestLowMemoryBoundsTheWaitingCLIsAndHoldsNoChecks(t *testing.T) {
	f := newFixture(t, 4)
	require.NoError(t, f.SetSettings(task.QueueSettings{MinFreeMemoryMB: 1 << 30}))
	f.add("asks")
	f.SetAside("asks")
	f.add("next")
	f.add("checks", checking)
	assert.Equal(t, []task.Hold{task.HoldMemory, running}, f.holds("next", "checks"))
	assert.True(t, f.Status().Pending)
}
