package tools_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"drover/convoy/bridge"
	"drover/convoy/internal/enginetest"
	"drover/convoy/task"
)

func TestTheSetUpIsNotRepeatedOutsideTheSandbox(t *testing.T) {
	f := enginetest.New(t)
	f.Project(task.ProjectSettings{Setup: "echo ran >>log"})
	turn := f.Turn(f.Start("Go"))
	for _, arguments := range []string{`{"check":"setup"}`, `{"check":"echo ran >>log"}`} {
		refusal := f.Refusal(turn.Call("run_check", arguments))
		assert.Equal(t, bridge.CodeUnknownCheck, refusal.Code)
		assert.Contains(t, refusal.Message, "only in its sandbox")
	}
	assert.Equal(t, "ran\n", f.Read(turn.Worktree, "log"))
}
