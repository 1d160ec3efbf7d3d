package bridge

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestReadingKeepsToItsFolder(t *testing.T) {
	top := t.TempDir()
	folder := filepath.Join(top, "worktree")
	for name, content := range map[string]string{
		"outside.txt": "sheep\n", "worktree/設計/a.txt": "\ufeffgoat\r\nsheep\r\n", "worktree/node_modules/b.txt": "sheep\n",
		"worktree/picture": "sheep\x00", "worktree/long.txt": strings.Repeat("goat\n", 10_000),
	} {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(top, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(top, name), []byte(content), 0o600))
	}
	require.NoError(t, os.Symlink("../outside.txt", filepath.Join(folder, "link")))
	call := func(in any) (found reading, err error) {
		tool := ReadingTools(folder)[0]
		if _, searches := in.(searchInput); searches {
			tool = ReadingTools(folder)[1]
		}
		arguments, _ := json.Marshal(in)
		answer, err := tool.call(t.Context(), Caller{}, arguments)
		if err == nil {
			err = json.Unmarshal(answer.JSON, &found)
		}
		return found, err
	}

	for in, want := range map[any][]string{
		readInput{Path: "設計/a.txt"}:                        {"1: goat", "2: sheep"},
		readInput{Path: filepath.Join(folder, "設計")}:       {"1: a.txt"},
		readInput{Path: ".", From: 5}:                      {"5: 設計/"},
		readInput{Path: "./long.txt", From: 10_000}:        {"10000: goat"},
		searchInput{Pattern: "^sh"}:                        {"設計/a.txt:2: sheep"},
		searchInput{Pattern: "^sh", Path: "node_modules/"}: {"node_modules/b.txt:1: sheep"},
	} {
		found, err := call(in)
		require.NoError(t, err)
		assert.Equal(t, reading{Lines: want}, found)
	}
	for _, in := range []any{readInput{Path: "long.txt"}, searchInput{Pattern: "goat"}} {
		found, err := call(in)
		require.NoError(t, err)
		assert.True(t, found.More)
	}
	for _, in := range []any{
		readInput{Path: "link"}, readInput{Path: "../outside.txt"}, readInput{Path: filepath.Join(top, "outside.txt")}, readInput{Path: "picture"},
		searchInput{Pattern: "("}, searchInput{Pattern: "sheep", Path: ".."},
	} {
		_, err := call(in)
		assert.ErrorContains(t, err, "cannot be read", "%+v", in)
	}
}
