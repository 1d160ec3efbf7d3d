package subtasks_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"drover/convoy/api"
	"drover/convoy/internal/enginetest"
)

func TestSubtasksFollowTheirParentsAutopilot(t *testing.T) {
	f := enginetest.New(t)
	parent := f.Start("Improve it", planFirst, func(r *api.NewTask) { r.Autopilot = new(true) })
	first, second := split(f, f.Turn(parent), false)
	assert.True(t, f.Show(first).Autopilot.On())
	assert.True(t, f.Show(second).Autopilot.On())

	f.OK(f.Checks.SetAutopilot(f.Ctx, parent, api.AutopilotChoice{}))
	assert.False(t, f.Show(first).Autopilot.On())
	assert.False(t, f.Show(second).Autopilot.On())
}
