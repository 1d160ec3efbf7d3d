package queue

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/autopilot"
	"drover/convoy/task"
)

func onAutopilot(t *task.Task) { t.SetAutopilot(true) }

func (f *fixture) meetOutage() {
	failed := taskOf(&task.Attempt{Options: task.Options{Agent: "claude"}})
	onAutopilot(failed)
	require.NoError(f.t, f.NoteVerdict(failed, task.Verdict{State: task.NeedsAttention, Reason: task.AgentError, Outage: true}))
}

func TestAnOutageIsWaitedOutForEightHoursAndThenNeedsTheUser(t *testing.T) {
	f := newFixture(t, 4)
	var total time.Duration
	for range autopilot.MostWaits {
		f.meetOutage()
		wait := f.Status().QuotaPauses[0].Until.Sub(f.clock())
		total += wait
		f.pass(wait)
	}
	assert.Equal(t, 8*time.Hour+time.Minute, total)

	f.meetOutage()
	f.add("a", onAutopilot)
	assert.Contains(t, f.HoldOn(Key{Task: "a"}).Why, "resume the queue")
	assert.False(t, f.Status().Pending)
	assert.False(t, f.needsComputerAwake())
	require.NoError(t, f.Resume())
	assert.Equal(t, []task.Hold{running}, f.holds("a"))
}

func TestOneTurnTriesAPausedLoginUntilItHearsFromTheModel(t *testing.T) {
	f := newFixture(t, 4)
	require.NoError(t, f.SetSettings(task.QueueSettings{KeepAwake: true}))
	f.meetOutage()
	f.add("a", onAutopilot)
	f.add("b", onAutopilot)
	assert.Equal(t, []task.Hold{task.HoldOutage, task.HoldOutage}, f.holds("a", "b"))
	assert.True(t, f.Status().Pending)
	assert.True(t, f.needsComputerAwake())
	assert.True(t, f.WaitsForLogin(task.Task{ID: "a"}))
	f.add("by hand")
	assert.Equal(t, []task.Hold{running}, f.holds("by hand"))

	f.pass(time.Minute)
	assert.Equal(t, []task.Hold{running, task.HoldOutage}, f.holds("a", "b"))
	require.NoError(t, f.NoteLoginWorks(&task.Attempt{Options: task.Options{Agent: "claude"}, Started: time.Now().Add(time.Second)}))
	assert.Equal(t, []task.Hold{running}, f.holds("b"))
}
