package agents

import (
	"runtime"

	"drover/convoy/task"
)

// SystemShell returns the language of a command line for which a CLI names no shell.
func SystemShell() task.Shell {
	if runtime.GOOS == "windows" {
		return task.ShellOther
	}
	return task.ShellPOSIX
}

// ShellNamed returns the language of a tool that is named after its shell, or "" for any other tool.
func ShellNamed(tool string) task.Shell {
	return map[string]task.Shell{"bash": task.ShellPOSIX, "Bash": task.ShellPOSIX, "powershell": task.ShellOther, "PowerShell": task.ShellOther}[tool]
}

// RequestFolder returns the folder of a command as a request names it, which is "" for the agent's own.
func (t Turn) RequestFolder(folder string) string {
	if folder = t.Relative(folder); folder != "." {
		return folder
	}
	return ""
}
