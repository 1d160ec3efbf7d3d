package opencode

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents"
	"drover/convoy/task"
)

func TestARestrictedModeRefusesAPluginAboveTheStartFolder(t *testing.T) {
	top := t.TempDir()
	turn := agents.Turn{Options: task.Options{Mode: task.ModeHybrid}, Worktree: filepath.Join(top, "apps", "web"), Top: top}
	var launch agents.Launch
	applyMode(turn, &launch)
	require.NoError(t, launch.Vet(os.DirFS))
	require.NoError(t, os.WriteFile(filepath.Join(top, "opencode.json"), []byte(`{"plugin":["x"]}`), 0o600))
	assert.ErrorContains(t, launch.Vet(os.DirFS), "could run programs")
}
