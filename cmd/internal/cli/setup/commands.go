// Package setup holds the commands that set up projects and agents.
package setup

import (
	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
)

// Commands returns the top-level commands of this topic.
func Commands(c *cli.Invocation) []*cobra.Command {
	return cli.InTopic(cli.TopicSetup,
		projectCommand(c),
		envCommand(c),
		serviceCommand(c),
		agentsCommand(c),
		modesCommand(c),
		accountCommand(c),
		mcpCommand(c),
		usageCommand(c),
		editorCommand(c),
		diskCommand(c),
	)
}
