package review

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
)

func TestFlagsByName(t *testing.T) {
	flags := fileFlags(task.FileChange{OldPath: ".github/workflows/ci.yml", Path: "old/ci.yml"})
	require.Len(t, flags, 1)
	assert.Equal(t, task.FlagCI, flags[0].Kind)
	for _, path := range []string{"my.claude/x", "notagents.md", ".env.example"} {
		assert.Empty(t, fileFlags(task.FileChange{Path: path, Kind: task.FileDeleted}), path)
	}
}
