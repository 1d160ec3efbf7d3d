package folders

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

func TestWithinComparesWholeNames(t *testing.T) {
	for inner, want := range map[string]bool{
		"/code/shop": true, "/code/shop/": true, "/code/shop/a/b": true,
		"/code/shop-2": false, "/code": false, "/code/shop/../other": false,
	} {
		assert.Equal(t, want, Within(filepath.FromSlash("/code/shop"), filepath.FromSlash(inner)), inner)
	}
}

func TestAWorktreesNameHoldsNothingThatACLIStumblesOver(t *testing.T) {
	for name, want := range map[string]string{
		"shop":                  "0badc0de-shop",
		"my.shop (old)":         "0badc0de-my-shop-old",
		"設計":                    "0badc0de",
		strings.Repeat("x", 99): "0badc0de-" + strings.Repeat("x", 24),
	} {
		assert.Equal(t, filepath.Join("trees", want), WorktreeFolder("trees", "0badc0de", task.Project{Name: name}))
	}
}

func TestARepositoryAroundTheDataFolderIgnoresWhatIsPrivate(t *testing.T) {
	home := api.Home(t.TempDir())
	require.NoError(t, PrepareFolders(home))
	require.NoError(t, os.WriteFile(filepath.Join(home.Private(), ".gitignore"), nil, 0o600))

	require.NoError(t, PrepareFolders(home))
	for _, folder := range []string{home.Private(), WorktreesFolder(home), KeptFolder(home)} {
		ignored, err := os.ReadFile(filepath.Join(folder, ".gitignore"))
		require.NoError(t, err)
		assert.Equal(t, "*\n", string(ignored), folder)
	}
}

func TestTheRoomOnAMissingDiskIsUnknownAndNotZero(t *testing.T) {
	assert.Positive(t, *FreeBytes(t.Context(), t.TempDir()))
	assert.Nil(t, FreeBytes(t.Context(), filepath.Join(t.TempDir(), "missing")))
}
