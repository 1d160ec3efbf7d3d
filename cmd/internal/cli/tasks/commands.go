// Package tasks holds the commands that start, follow and show tasks.
package tasks

import (
	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
)

// Commands returns the top-level commands of this topic.
func Commands(c *cli.Invocation) []*cobra.Command {
	return cli.InTopic(cli.TopicTasks,
		runCommand(c),
		batchCommand(c),
		planCommand(c),
		continueCommand(c),
		sendCommand(c),
		messageCommand(c),
		waitCommand(c),
		stopCommand(c),
		listCommand(c),
		showCommand(c),
		logCommand(c),
		demoCommand(c),
		sessionCommand(c),
		openCommand(c),
	)
}
