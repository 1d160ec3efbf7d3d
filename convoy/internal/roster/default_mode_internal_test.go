package roster

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"

	"drover/convoy/task"
)

func TestEachAgentsUsualMode(t *testing.T) {
	exceptions := map[task.AgentID]task.Mode{"agy": task.ModeDefault, "goat": task.ModeEdit}
	for _, adapter := range Adapters([]task.CustomAgent{{ID: "goat", Program: "goat"}}) {
		info := adapter.Info()
		sandboxed, whyNot := usualMode(info, "", nil)
		elsewhere, whyNotElsewhere := usualMode(info, "", errors.New("this kernel is too old"))
		if want, excepted := exceptions[info.ID]; excepted {
			assert.Equal(t, []task.Mode{want, want}, []task.Mode{sandboxed, elsewhere}, info.ID)
			assert.Contains(t, whyNot, info.Name+" is not sandboxed by default")
		} else {
			assert.Equal(t, []task.Mode{task.ModeFull, task.ModeEdit}, []task.Mode{sandboxed, elsewhere}, info.ID)
			assert.Empty(t, whyNot)
			assert.Contains(t, whyNotElsewhere, "because this kernel is too old.")
		}
		assert.Subset(t, info.Modes, []task.Mode{sandboxed, elsewhere})

		chosen, why := usualMode(info, task.ModeEdit, nil)
		assert.Equal(t, task.ModeEdit, chosen)
		assert.Empty(t, why, "the user's own choice needs no reason")
	}
}
