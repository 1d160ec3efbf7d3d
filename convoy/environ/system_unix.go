//go:build unix

package environ

import (
	"os"
	"path/filepath"
	"runtime"

	"drover/agents/proc"
)

// userDefaults is empty: PATH is made of the usual folders.
func userDefaults() proc.Env { return nil }

// mayHaveKeychain is false with no session bus, where asking would start a bus that nobody ends.
func mayHaveKeychain() bool {
	if runtime.GOOS == "darwin" || os.Getenv("DBUS_SESSION_BUS_ADDRESS") != "" {
		return true
	}
	_, err := os.Stat(filepath.Join(os.Getenv("XDG_RUNTIME_DIR"), "bus"))
	return err == nil
}
