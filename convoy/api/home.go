package api

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"
)

// Home is the absolute path of a data folder. One engine serves each.
type Home string

// DefaultHome returns $DROVER_HOME, or else the system's place for application data.
func DefaultHome() (Home, error) {
	if dir := os.Getenv("DROVER_HOME"); dir != "" {
		abs, err := filepath.Abs(dir)
		return Home(abs), err
	}
	user, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("no folder for Drover's data (%w); set DROVER_HOME to one", err)
	}
	under := func(variable string, fallback ...string) string {
		if dir := os.Getenv(variable); filepath.IsAbs(dir) {
			return dir
		}
		return filepath.Join(user, filepath.Join(fallback...))
	}
	switch runtime.GOOS {
	case "windows":
		return Home(filepath.Join(under("LOCALAPPDATA", "AppData", "Local"), "Drover")), nil
	case "darwin":
		return Home(filepath.Join(user, "Library", "Application Support", "Drover")), nil
	default:
		return Home(filepath.Join(under("XDG_DATA_HOME", ".local", "share"), "drover")), nil
	}
}

// Private is the folder that only the user may read: the token, the store, the
// journals and the accounts. It stands apart so that a sandbox can leave it out.
func (h Home) Private() string { return filepath.Join(string(h), "private") }

// LockFile is the file that a running engine holds a lock on.
func (h Home) LockFile() string { return filepath.Join(h.Private(), "engine.lock") }

// EndpointFile holds the [Endpoint]. It means nothing unless the lock is held.
func (h Home) EndpointFile() string { return filepath.Join(h.Private(), "engine.json") }

// Runners has a folder for each process that runs agents for an engine.
func (h Home) Runners() string { return filepath.Join(h.Private(), "runners") }

// LogFile is where an engine that was started on demand reports its own errors.
func (h Home) LogFile() string { return filepath.Join(h.Private(), "engine.log") }

// Database says where the store's file is, and how old its backup.
type Database struct {
	Path string `json:"path"`
	// BackedUp is zero if there is no backup.
	BackedUp time.Time `json:"backed_up,omitzero"`
}

// Database looks at the disk, and needs no engine.
func (h Home) Database() Database {
	d := Database{Path: filepath.Join(h.Private(), "drover.db")}
	if backup, err := os.Stat(d.Path + ".backup"); err == nil {
		d.BackedUp = backup.ModTime()
	}
	return d
}

// Endpoint is how to reach an engine on the loopback interface.
type Endpoint struct {
	Port    int    `json:"port"`
	Token   string `json:"token"`
	PID     int    `json:"pid"`
	Version string `json:"version"`
}
