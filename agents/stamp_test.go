package agents

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents/proc"
)

func TestAStampIsUndoneOnlyIfItIsTheOnlyChange(t *testing.T) {
	dir, home := t.TempDir(), t.TempDir()
	stamp := Stamp{
		Files: []string{"stamped", "edited", "absent", "$HOME/own", "${UNSET}skipped"},
		Apply: func(content []byte) []byte { return append([]byte("stamp "), content...) },
	}
	files := map[string]struct{ during, after string }{
		filepath.Join(dir, "stamped"): {"stamp original", "original"},
		filepath.Join(home, "own"):    {"stamp original", "original"},
		filepath.Join(dir, "edited"):  {"stamp original, and work", "stamp original, and work"},
		filepath.Join(dir, "skipped"): {"stamp original", "stamp original"},
	}
	for path := range files {
		require.NoError(t, os.WriteFile(path, []byte("original"), 0o600))
	}
	undo := stamp.watch([]string{dir}, proc.Env{"HOME=" + home})
	for path, file := range files {
		require.NoError(t, os.WriteFile(path, []byte(file.during), 0o600))
	}
	undo()
	for path, file := range files {
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, file.after, string(content), path)
	}
	assert.NoFileExists(t, filepath.Join(dir, "absent"))
}
