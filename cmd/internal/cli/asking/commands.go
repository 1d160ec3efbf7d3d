// Package asking holds the commands that answer an agent's questions and permission requests.
package asking

import (
	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
)

// Commands returns the top-level commands of this topic.
func Commands(c *cli.Invocation) []*cobra.Command {
	return cli.InTopic(cli.TopicAsking,
		answerCommand(c),
		allowCommand(c),
		denyCommand(c),
		grantsCommand(c),
		revokeCommand(c),
		permissionsCommand(c),
		unblockCommand(c),
	)
}
