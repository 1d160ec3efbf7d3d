package autostart

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"
)

const runKey = `Software\Microsoft\Windows\CurrentVersion\Run`

// Place returns the entry's registry value.
func (e Entry) Place() string { return `HKEY_CURRENT_USER\` + runKey + `\` + e.name() }

// commandLine goes through the window's program where there is one, because that has no console.
func (e Entry) commandLine() string {
	window := filepath.Join(filepath.Dir(e.Program), "drover-desktop.exe")
	if _, err := os.Stat(window); err != nil {
		return e.consoleLine()
	}
	return windows.ComposeCommandLine([]string{window, WindowFlag, e.Data})
}

// consoleLine detaches, or the engine would keep a console window open all day.
func (e Entry) consoleLine() string {
	return windows.ComposeCommandLine(append(e.command(), "--detach"))
}

func withRunKey(use func(registry.Key) error) error {
	key, _, err := registry.CreateKey(registry.CURRENT_USER, runKey, registry.QUERY_VALUE|registry.SET_VALUE)
	if err != nil {
		return err
	}
	defer key.Close()
	return use(key)
}

// Enabled reports whether the entry would start this program.
func (e Entry) Enabled() bool {
	var line string
	err := withRunKey(func(key registry.Key) (err error) {
		line, _, err = key.GetStringValue(e.name())
		return err
	})
	return err == nil && (line == e.commandLine() || line == e.consoleLine())
}

// Enable writes the entry.
func (e Entry) Enable() error {
	return withRunKey(func(key registry.Key) error { return key.SetStringValue(e.name(), e.commandLine()) })
}

// Disable removes the entry, if there is one.
func (e Entry) Disable() error {
	if err := withRunKey(func(key registry.Key) error { return key.DeleteValue(e.name()) }); !errors.Is(err, registry.ErrNotExist) {
		return err
	}
	return nil
}

// DisableAllIn removes the entry of every data folder that starts a program in folder.
func DisableAllIn(folder string) error {
	return withRunKey(func(key registry.Key) error {
		names, err := key.ReadValueNames(0)
		for _, name := range names {
			line, _, _ := key.GetStringValue(name)
			words, _ := windows.DecomposeCommandLine(line)
			if strings.HasPrefix(name, "drover-") && len(words) > 0 && strings.EqualFold(filepath.Dir(words[0]), filepath.Clean(folder)) {
				err = errors.Join(err, key.DeleteValue(name))
			}
		}
		return err
	})
}
