package words

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"drover/convoy/task"
)

func TestAChangeOfNoLinesIsSizedInFilesAlone(t *testing.T) {
	assert.Equal(t, "1 file", Size(task.Stat{Files: 1}))
	assert.Equal(t, "2 files · +0 −3", Size(task.Stat{Files: 2, Removed: 3}))
}
