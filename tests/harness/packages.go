package harness

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

var packaging sync.Mutex

// Package returns the one file that matches a pattern in folder. With no folder,
// it first builds these parts of `make package`, once for the suite.
func Package(t testing.TB, folder, pattern string, parts ...string) string {
	t.Helper()
	packaging.Lock()
	defer packaging.Unlock()
	if folder == "" {
		folder = filepath.Join(binaries, "dist")
		if _, err := os.Stat(folder); err != nil {
			build := exec.CommandContext(context.Background(), filepath.Join(Root(t), "packaging", "build"), parts...)
			build.Env = append(build.Environ(), "DIST="+folder)
			output, err := build.CombinedOutput()
			require.NoError(t, err, "%s", output)
		}
	}
	found, err := filepath.Glob(filepath.Join(folder, pattern))
	require.NoError(t, err)
	require.Len(t, found, 1, "%s must hold one %s", folder, pattern)
	return found[0]
}
