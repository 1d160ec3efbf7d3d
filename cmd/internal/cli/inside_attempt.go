package cli

import (
	"os"

	"github.com/spf13/cobra"

	"drover/convoy/api"
)

// InsideAttempt reports whether an agent, and not the user, has run the program.
func InsideAttempt() bool { return os.Getenv(api.TaskVariable) != "" }

// offeredInside reports whether an agent may run a command. This prevents accidents, and is no boundary.
func offeredInside(cmd *cobra.Command) bool {
	for cmd.HasParent() && cmd.Parent().HasParent() {
		cmd = cmd.Parent()
	}
	return cmd.Name() == "bridge" || cmd.Name() == "version" || cmd.Name() == "help"
}

// helpInside answers an agent's call for help with what it may run.
func helpInside(root *cobra.Command) {
	if !InsideAttempt() {
		return
	}
	help := root.HelpFunc()
	root.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		if !offeredInside(cmd) {
			cmd, _, _ = root.Find([]string{"bridge"})
		}
		help(cmd, args)
	})
}
