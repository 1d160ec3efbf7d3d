package agy

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"drover/agents"
	"drover/convoy/task"
)

func TestAMessageThatTheCLIWouldCutIsNeverSent(t *testing.T) {
	info := Adapter{}.Info()
	longest := strings.Repeat("é", info.MaxPrompt/2)
	assert.NoError(t, info.AcceptsPrompt(longest))
	assert.ErrorContains(t, info.AcceptsPrompt(longest+"!"), "attach")

	for _, live := range []bool{false, true} {
		turn := agents.Turn{Options: task.Options{Live: live}, Worktree: "/work", Prompt: longest}
		assert.NoError(t, Adapter{}.Launch(turn).Vet(nil))
		turn.Prompt = strings.Repeat("x", 230_000)
		assert.ErrorContains(t, Adapter{}.Launch(turn).Vet(nil), "drop the end")
	}

	var out agents.Output
	session := Adapter{}.NewDecoder(agents.Turn{Options: task.Options{Live: true}}).(agents.Steerer)
	assert.False(t, session.Steer(task.Steer{Text: strings.Repeat("x", 230_000)}, &out))
	assert.Empty(t, out.Input)
}
