//go:build unix

package folders

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
)

func TestWorkLeavesOnlyADataFolderWhosePathBreaksBuilds(t *testing.T) {
	user := t.TempDir()
	plain := api.Home(filepath.Join(user, ".local", "share", "drover"))
	assert.Equal(t, Work(plain), PrepareWork(plain, user))
	assert.NoDirExists(t, filepath.Join(user, ".drover"))

	mac := api.Home(filepath.Join(user, "Library", "Application Support", "Drover"))
	work := PrepareWork(mac, user)
	assert.Equal(t, filepath.Join(user, ".drover"), filepath.Dir(string(work)))
	assert.FileExists(t, filepath.Join(string(work), ".gitignore"))
	assert.Equal(t, work, PrepareWork(mac, user))
	assert.NotEqual(t, work, PrepareWork(api.Home(filepath.Join(user, "R&D")), user), "two engines must not prune each other's spares")

	blocked := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(blocked, ".drover"), nil, 0o600))
	for _, user := range []string{blocked, filepath.Join(user, "Jo Bloggs"), ""} {
		assert.Equal(t, Work(mac), PrepareWork(mac, user))
	}
}
