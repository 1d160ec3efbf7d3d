package agents

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestASideFileGivesOnlyTheLinesThatWereSelected(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "events")
	require.NoError(t, os.WriteFile(path, []byte("end 1\nbegin 2\nprompt\nend 2"), 0o600))
	linesOf := func(file SideFile) (lines []string) {
		file.read(func(line []byte) bool {
			lines = append(lines, string(line))
			return true
		})
		return lines
	}
	assert.Len(t, linesOf(SideFile{Path: path}), 4)
	assert.Equal(t, []string{"begin 2", "end 2"}, linesOf(SideFile{Path: path, From: "2", Holding: []string{"begin", "end"}}))
	assert.Empty(t, linesOf(SideFile{Path: path, From: "3"}))
	assert.Empty(t, linesOf(SideFile{Path: folder}))
	assert.Empty(t, linesOf(SideFile{Path: path + ".gone"}))
}
