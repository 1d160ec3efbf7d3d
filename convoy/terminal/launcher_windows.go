package terminal

import (
	"os"
	"os/exec"
	"strings"
	"syscall"

	"golang.org/x/sys/windows"

	"drover/availability"
)

// launcher prefers Windows Terminal, and otherwise opens a plain console.
func launcher(w Window) (*exec.Cmd, error) {
	// Windows Terminal splits its command at a semicolon, and expands %NAME%.
	if wt := availability.FindTool(w.Env, "wt"); wt != "" && !strings.ContainsAny(strings.Join(w.Command, ""), ";%") {
		cmd := w.start(wt, append([]string{"new-tab", "--"}, w.Command...)...)
		cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS}
		return cmd, nil
	}
	cmd := w.start(w.Command[0], w.Command[1:]...)
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_CONSOLE}
	// Given no handles, the program gets those of its new console. Left nil, they would be NUL.
	none := os.NewFile(0, "none")
	cmd.Stdin = none
	cmd.Stdout = none
	cmd.Stderr = none
	return cmd, nil
}
