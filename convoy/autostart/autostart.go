// Package autostart starts the engine when the user logs in: through an XDG
// autostart entry, a LaunchAgent or the Run key.
package autostart

import (
	"crypto/sha256"
	"fmt"
)

// WindowFlag takes a data folder, and has drover-desktop start its engine and exit.
const WindowFlag = "--start-engine"

// Entry is the login item of one data folder.
type Entry struct {
	// Program is the path of the drover command, and Data that of the data folder.
	Program, Data string
	// Getenv finds the user's folders.
	Getenv func(string) string
}

// name differs between data folders, so that one never replaces another's entry.
func (e Entry) name() string { return fmt.Sprintf("drover-%.4x", sha256.Sum256([]byte(e.Data))) }

// command names the data folder, because a login does not have the shell's DROVER_HOME.
func (e Entry) command() []string {
	return []string{e.Program, "serve", "--on-demand", "--home", e.Data}
}
