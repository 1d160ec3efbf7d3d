// Package host is what the screens need from the computer around them: its
// file dialogs, and paths as people type and read them.
package host

import (
	"context"
	"net/url"
	"path/filepath"
	"strings"

	"drover/convoy/task"
)

// Host is filled in by the program that opens the window.
type Host struct {
	// Home is the user's home folder.
	Home string
	// PickFolder and PickFile show the system's own dialog and wait for it.
	// They return "" when the user cancels.
	PickFolder, PickFile func(ctx context.Context, title string) (string, error)
	// PickNewFile is the dialog for saving, which asks before it names a file that exists.
	PickNewFile func(ctx context.Context, title, suggested string) (string, error)
	// Recover goes back to the backup of a damaged database, and says what it did.
	Recover func(context.Context) (string, error)
	// WriteFile saves a file. Without replace, it fails with fs.ErrExist if there is one.
	WriteFile func(path string, content []byte, replace bool) error
}

// Path returns the path that typed text means: it may be quoted, start with
// "~", or be a file:// address.
func (h Host) Path(typed string) string {
	path := strings.TrimSpace(task.CleanText(typed))
	for _, quote := range []string{`"`, `'`} {
		if len(path) > 1 && strings.HasPrefix(path, quote) && strings.HasSuffix(path, quote) {
			path = path[1 : len(path)-1]
		}
	}
	if address, err := url.Parse(path); err == nil && address.Scheme == "file" && (address.Host == "" || address.Host == "localhost") {
		// On Windows the address of C:\x is file:///C:/x.
		if rest := strings.TrimPrefix(address.Path, "/"); filepath.VolumeName(rest) != "" {
			return filepath.FromSlash(rest)
		}
		return filepath.FromSlash(address.Path)
	}
	if h.Home != "" && (path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/")) {
		return filepath.Join(h.Home, path[1:])
	}
	return path
}

// Short writes the home folder in a path as "~".
func (h Host) Short(path string) string {
	if h.Home != "" && strings.HasPrefix(path, h.Home+string(filepath.Separator)) {
		return "~" + path[len(h.Home):]
	}
	return path
}
