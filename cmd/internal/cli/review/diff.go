package review

import (
	"context"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/convoy/api"
	"drover/convoy/task"
)

func diffCommand(c *cli.Invocation) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff TASK",
		Short: "Print all of a task's work as a patch: committed, uncommitted and untracked",
		Args:  cli.Takes(1, 1),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			return client.Patch(ctx, c.ExactOutput(), task.ID(args[0]))
		}),
	}
	cli.PerProject(cmd)
	cli.CompleteTasks(cmd, cli.AnyState)
	return cmd
}
