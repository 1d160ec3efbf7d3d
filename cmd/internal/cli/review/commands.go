// Package review holds the commands that read, check, comment on and take back a task's changes.
package review

import (
	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
)

// Commands returns the top-level commands of this topic.
func Commands(c *cli.Invocation) []*cobra.Command {
	return cli.InTopic(cli.TopicReview,
		diffCommand(c),
		reviewCommand(c),
		viewedCommand(c),
		commentCommand(c),
		revertCommand(c),
		checkpointsCommand(c),
		rewindCommand(c),
		undoCommand(c),
		checksCommand(c),
		evidenceCommand(c),
		opinionCommand(c),
	)
}
