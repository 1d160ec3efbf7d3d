package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"drover/convoy/task"
)

// InFolder returns a command that starts at a worktree's top, and runs another in one
// of its folders. The folder is part of its text, and so of what is approved and proven.
func InFolder(folder, command string) (string, error) {
	if folder == "" || command == "" {
		return command, nil
	}
	// Without the ./ a CDPATH could lead to the user's checkout.
	quoted, err := syntax.Quote("./"+folder, syntax.LangPOSIX)
	if err != nil {
		return "", task.Refuse(task.CodeInvalid, "No command can run in the folder %q, because its name has a control character; rename it.", task.OneLine(folder, 80))
	}
	// A command stops at its first failure, so nothing runs if the cd fails.
	return "cd " + quoted + "; " + command, nil
}

// Sequence returns one command that runs several in turn, each starting at the worktree's top.
func Sequence(commands []string) string {
	if len(commands) < 2 {
		return strings.Join(commands, "")
	}
	// The line break ends a last comment or here-document.
	return "( " + strings.Join(commands, "\n)\n( ") + "\n)"
}
