// Package local holds the commands that need no engine, are one, or take over this terminal.
package local

import (
	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
)

// Commands returns the top-level commands of this package.
func Commands(c *cli.Invocation) []*cobra.Command {
	return append(installerCommands(),
		terminalCommand(c),
		verifyCommand(c),
		doctorCommand(c),
		serveCommand(c),
		quitCommand(c),
		recoverCommand(c),
		shellCommand(c),
	)
}
