package packaging

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheAppArmorProfileIsInstalledOnlyWhereItCanBeRead(t *testing.T) {
	root := t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(root, "usr/share/drover"), os.DirFS("linux")))
	// Debian 12 has no parser that knows the rule, so true and false stand in for a new one and an old one.
	run := func(parser, script, action string) {
		bin := t.TempDir()
		require.NoError(t, os.Symlink(parser, filepath.Join(bin, "apparmor_parser")))
		command := exec.CommandContext(t.Context(), "sh", filepath.Join("linux", script), action)
		command.Env = []string{"DPKG_ROOT=" + root, "PATH=" + bin + ":/usr/bin:/bin"}
		said, err := command.CombinedOutput()
		require.NoError(t, err, string(said))
	}
	installed := filepath.Join(root, "etc/apparmor.d/drover")

	run("/bin/false", "postinst", "configure")
	assert.NoFileExists(t, installed)
	run("/bin/true", "postinst", "configure")
	run("/bin/true", "postrm", "upgrade")
	assert.FileExists(t, installed)
	run("/bin/true", "postrm", "remove")
	assert.NoFileExists(t, installed)
}
