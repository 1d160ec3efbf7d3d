//go:build real

// Package real_test drives the real CLIs against the scripted model server,
// with a throwaway home and a dummy key.
package real_test

import (
	"testing"

	"drover/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// install installs an npm package into the project's cache, once, and returns
// the folder of its programs.
func install(t *testing.T, pkg, version string) string {
	t.Helper()
	return harness.InstallNPM(t, pkg+"@"+version)
}
