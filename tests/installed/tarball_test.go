//go:build desktop && linux

package installed

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
)

func TestTheTarballInstallsUpgradesAndRemovesForOneUser(t *testing.T) {
	t.Parallel()
	tarball := built(t, "drover-"+api.Version+"-linux-*.tar.gz")
	m := newMachine(t)
	m.Run("tar", "-xzf", tarball, "--strip-components=1", "-C", m.root)
	script, prefix := filepath.Join(m.root, "install.sh"), filepath.Join(m.Home, ".local")
	m.Program = filepath.Join(prefix, "bin", "drover")

	assert.Contains(t, m.Run(script), "Installed drover "+api.Version)
	entry := filepath.Join(prefix, "share/applications/drover.desktop")
	assert.Equal(t, `"`+prefix+`/bin/drover-desktop"`, m.entryKey(entry, "Exec"))
	assert.Empty(t, m.Run("desktop-file-validate", entry))

	// Now an engine is running from the file that is replaced.
	m.Must("autostart", "on")
	m.Run(script)
	m.Must("quit")

	m.Run(script, "--remove")
	assert.Empty(t, m.Run("find", m.Home, "-path", string(m.Data), "-prune", "-o", "-type", "f", "-print"))
	assert.FileExists(t, filepath.Join(m.Data.Private(), "drover.db"))
	assert.Contains(t, m.Finish(m.Command(script, "--remove")).Stderr, "is not installed")

	m.Setenv("PREFIX=relative")
	refused := m.Finish(m.Command(script))
	require.NotZero(t, refused.Code)
	assert.Contains(t, refused.Stderr, "give a full path")
}
