package steps

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
)

func TestEveryRowIsWhole(t *testing.T) {
	require.Len(t, table, int(Forget)+1)
	for id, s := range table[1:] {
		name := fmt.Sprint(id+1, " ", s.label)
		assert.NotEqual(t, s.label == "", s.labelFor == nil, "%s needs a label or labelFor", name)
		assert.NotEqual(t, s.call == nil, s.do == nil, "%s needs call or do", name)
		if s.call != nil {
			assert.NotEmpty(t, s.doing, name)
			assert.NotEmpty(t, s.failed, name)
		}
		if s.op != "" {
			assert.Contains(t, task.Ops(), s.op, name)
		}
		if s.menu != nil {
			assert.Contains(t, menuEntries, s.menu, name)
		}
	}
}

func TestABulkStepAppliesOnlyWhereTheEngineAllowsIt(t *testing.T) {
	applying := func(on api.Task) (labels []string) {
		for _, step := range BulkSteps() {
			if step.AppliesTo(&on) {
				labels = append(labels, step.Label)
			}
		}
		return labels
	}
	ready := api.Task{State: task.Ready, Stat: task.Stat{Files: 1}}
	assert.Empty(t, applying(ready), "the state alone allows nothing")
	ready.Allowed = []task.Op{task.OpQueueMerge, task.OpDiscard}
	assert.Equal(t, []string{"Merge", "Discard"}, applying(ready))
	ready.Stat.Files = 0
	assert.Equal(t, []string{"Discard"}, applying(ready))
}
