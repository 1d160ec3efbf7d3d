// Package land holds the commands that merge, push or discard a task's work.
package land

import (
	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
)

// Commands returns the top-level commands of this topic.
func Commands(c *cli.Invocation) []*cobra.Command {
	return cli.InTopic(cli.TopicLanding,
		digestCommand(c),
		mergeCommand(c),
		unmergeCommand(c),
		putBackCommand(c),
		updateCommand(c),
		resolveCommand(c),
		mergeQueueCommand(c),
		pushCommand(c),
		pullCommand(c),
		discardCommand(c),
		restoreCommand(c),
		forgetCommand(c),
	)
}
