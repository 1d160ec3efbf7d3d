//go:build desktop && linux

// Package installed accepts the Linux packages as a user gets them.
package installed

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/tests/harness"
)

var packages = flag.String("packages", "", "a folder that `make package` has filled; without it, the suite builds its own")

func TestMain(m *testing.M) { harness.Main(m) }

func built(t *testing.T, pattern string) string {
	return harness.Package(t, *packages, pattern, "deb", "rpm", "tarball")
}

// machine is a world with an empty home, no DROVER_HOME and a bare PATH.
type machine struct {
	*harness.World
	// root is where the package is unpacked.
	root string
}

func newMachine(t *testing.T) *machine {
	m := &machine{World: harness.NewUser(t)}
	m.root, m.Home = filepath.Join(m.Dir, "root"), filepath.Join(m.Dir, "new user")
	require.NoError(t, os.Mkdir(m.Home, 0o700))
	require.NoError(t, os.Mkdir(m.root, 0o700))
	m.Env = m.Env.Without("DROVER_*").With("HOME="+m.Home, "PATH=/usr/bin:/bin")
	m.Data = api.Home(filepath.Join(m.Home, ".local", "share", "drover"))
	return m
}

// withDeb returns a machine whose /usr, in effect, has the .deb in it.
func withDeb(t *testing.T) *machine {
	// Before the world, whose patience a first build could outlast.
	deb := built(t, "*.deb")
	m := newMachine(t)
	m.Run("dpkg-deb", "--extract", deb, m.root)
	m.Program = m.usr("bin/drover")
	m.Setenv("PATH=" + m.usr("bin") + ":/usr/bin:/bin")
	return m
}

func (m *machine) usr(path string) string { return filepath.Join(m.root, "usr", path) }

// entryKey returns a value of a desktop entry.
func (m *machine) entryKey(entry, key string) string {
	m.T.Helper()
	_, rest, found := strings.Cut(m.Read(entry), "\n"+key+"=")
	require.True(m.T, found, "%s has no %s", entry, key)
	value, _, _ := strings.Cut(rest, "\n")
	return value
}
