package main

import (
	"context"

	"github.com/spf13/cobra"

	"drover/convoy/api"
	"drover/convoy/task"
)

func (c *cli) diffCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "diff TASK",
		Short: "Print all of a task's work as a patch: committed, uncommitted and untracked",
		Args:  takes(1, 1),
		RunE: withEngine(func(ctx context.Context, client *api.Client, args []string) error {
			return client.Patch(ctx, c.exact(), task.ID(args[0]))
		}),
	}
}
