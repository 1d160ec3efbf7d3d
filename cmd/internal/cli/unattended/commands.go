// Package unattended holds the commands for work that runs unattended: the queue, convoys and schedules.
package unattended

import (
	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
)

// Commands returns the top-level commands of this topic.
func Commands(c *cli.Invocation) []*cobra.Command {
	return cli.InTopic(cli.TopicUnattended,
		queueCommand(c),
		autopilotCommand(c),
		convoyCommand(c),
		groupCommand(c),
		scheduleCommand(c),
		templateCommand(c),
		issueCommand(c),
		autostartCommand(c),
	)
}
