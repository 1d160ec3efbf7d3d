package local

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unsafe"

	"github.com/spf13/cobra"
	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"

	"drover/cmd/internal/cli"
	"drover/convoy/autostart"
)

// installerCommands are the steps that the installer leaves to us, because NSIS would cut a long PATH short.
func installerCommands() []*cobra.Command {
	return []*cobra.Command{{
		Use: "installer add|remove FOLDER", Hidden: true, Args: cli.Takes(2, 2),
		RunE: func(_ *cobra.Command, args []string) error {
			switch folder := args[1]; {
			case !filepath.IsAbs(folder) || strings.Contains(folder, ";"):
				return fmt.Errorf("%s cannot stand in PATH; give a full path with no semicolon", folder)
			case args[0] == "add":
				return setOnUserPath(folder, true)
			case args[0] == "remove":
				return errors.Join(setOnUserPath(folder, false), autostart.DisableAllIn(folder))
			}
			return fmt.Errorf("%q is neither add nor remove", args[0])
		},
	}}
}

func setOnUserPath(folder string, on bool) error {
	key, _, err := registry.CreateKey(registry.CURRENT_USER, "Environment", registry.QUERY_VALUE|registry.SET_VALUE)
	if err != nil {
		return err
	}
	defer key.Close()
	path, kind, err := key.GetStringValue("Path")
	if err != nil && !errors.Is(err, registry.ErrNotExist) {
		return err
	}
	var entries []string
	if path != "" {
		entries = strings.Split(path, ";")
	}
	ours := func(entry string) bool { return strings.EqualFold(filepath.Clean(entry), filepath.Clean(folder)) }
	switch {
	case slices.ContainsFunc(entries, ours) == on:
		return nil
	case on:
		entries = append(entries, folder)
	default:
		entries = slices.DeleteFunc(entries, ours)
	}
	set := key.SetExpandStringValue
	if kind == registry.SZ {
		set = key.SetStringValue
	}
	if err := set("Path", strings.Join(entries, ";")); err != nil {
		return err
	}
	announceEnvironment()
	return nil
}

// announceEnvironment has Explorer give the new PATH to what it starts from now on.
func announceEnvironment() {
	const everyWindow, settingChange, unlessHung, milliseconds = 0xFFFF, 0x001A, 0x0002, 2000
	_, _, _ = windows.NewLazySystemDLL("user32.dll").NewProc("SendMessageTimeoutW").Call(
		everyWindow, settingChange, 0, uintptr(unsafe.Pointer(windows.StringToUTF16Ptr("Environment"))), unlessHung, milliseconds, 0)
}
