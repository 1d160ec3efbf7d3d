package schedules_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
)

func TestAScheduleTakesTheDefaultModeOfItsRun(t *testing.T) {
	h := newHourly(t)
	h.add(h.plan())
	h.Project(task.ProjectSettings{Mode: task.ModeHybrid})
	h.nextHour()
	assert.Equal(t, task.ModeHybrid, h.AnyTurn().Mode)
}

func TestAScheduleOfAnEarlierReleaseKeepsTheCLIsOwnSettings(t *testing.T) {
	h := newHourly(t)
	saved, err := h.Store.Schedule(h.add(h.plan()).ID)
	require.NoError(t, err)
	saved.TakesDefaultMode = false
	saved.Agents = []task.Options{{}}
	require.NoError(t, h.Store.PutSchedule(saved))
	h.Project(task.ProjectSettings{Agent: "claude", Mode: task.ModeEdit})
	h.Restart()

	h.OK(h.Schedules.SetSchedule(h.Ctx, "job", h.job().Plan))
	h.nextHour()
	assert.Equal(t, task.ModeDefault, h.AnyTurn().Mode)
}
