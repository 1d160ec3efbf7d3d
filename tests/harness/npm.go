package harness

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/require"
)

// InstallNPM installs packages, each as NAME@VERSION, side by side in the
// project's cache, once. It returns the folder of their programs.
func InstallNPM(t testing.TB, packages ...string) string {
	t.Helper()
	prefix := filepath.Join(Cache(t), "npm", filepath.FromSlash(strings.Join(packages, "+")))
	require.NoError(t, os.MkdirAll(prefix, 0o755))
	lock := flock.New(prefix + ".lock")
	require.NoError(t, lock.Lock())
	defer lock.Close()
	done := filepath.Join(prefix, "installed")
	if _, err := os.Stat(done); err != nil {
		args := append([]string{"install", "--prefix", prefix, "--no-audit", "--no-fund"}, packages...)
		output, err := exec.CommandContext(context.Background(), "npm", args...).CombinedOutput()
		require.NoError(t, err, "installing %s needs Node.js 20 or later, with npm:\n%s", packages, output)
		require.NoError(t, os.WriteFile(done, nil, 0o644))
	}
	return filepath.Join(prefix, "node_modules", ".bin")
}
