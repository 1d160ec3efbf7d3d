package digests

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"drover/convoy/api"
	"drover/convoy/task"
)

func TestOnlyARepairThatInvolvesOtherWorkIsMarkedForReview(t *testing.T) {
	for kind, want := range map[task.StepKind]api.DigestFlag{
		task.StepFixChecks:   {Kind: api.FlagFixed, Label: "fixed a failed check"},
		task.StepFixTogether: {Kind: api.FlagResolved, Label: "changed to pass with other work", Review: true},
	} {
		repaired := task.Task{State: task.Ready, Attempts: []task.Attempt{{Number: 1}}}
		repaired.SetAutopilot(true)
		repaired.NoteStep(task.AutopilotStep{Kind: kind})
		assert.Equal(t, []api.DigestFlag{want}, repairFlags(repaired))
	}
}
