package schedules_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAScheduleGivesItsTasksItsChoiceOfAutopilot(t *testing.T) {
	h := newHourly(t)
	plan := h.plan()
	plan.Autopilot = new(true)
	h.add(plan)
	run, err := h.Schedules.RunSchedule(h.Ctx, "job")
	require.NoError(t, err)
	assert.True(t, h.Show(run.Task.Whole()).Autopilot.On())
}
