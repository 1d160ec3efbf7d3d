package terminals

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
)

func TestASavedPromptIsReadAsAnyEditorWritesIt(t *testing.T) {
	path := filepath.Join(t.TempDir(), "prompt.md")
	before := api.Draft{Text: "Before", Editor: "Vim"}
	assert.Equal(t, before, reread(path, before), "the file is missing for a moment during a save")

	saved := func(content string) api.Draft {
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		return reread(path, before)
	}
	assert.Equal(t, before, saved(" \r\n"))
	for _, content := range []string{"a\nb", "\ufeffa\r\nb\r\n", "\xff\xfea\x00\n\x00b\x00"} {
		assert.Equal(t, api.Draft{Text: "a\nb", Editor: "Vim"}, saved(content))
	}
	for content, problem := range map[string]string{"caf\xe9": "UTF-8", strings.Repeat("x", task.MaxPrompt+1): "1 MiB"} {
		refused := saved(content)
		assert.Contains(t, refused.Problem, problem)
		assert.Equal(t, "Before", refused.Text)
	}
}
