package main

import (
	"context"

	"github.com/spf13/cobra"

	"drover/convoy/api"
	"drover/convoy/task"
)

func (c *cli) stopCommand() *cobra.Command {
	return c.jsonFlag(&cobra.Command{
		Use:   "stop TASK...",
		Short: "End a task's attempt and all its processes, keeping its work",
		Long:  "End a task's attempt and all its processes, keeping its work.\n" + severalHelp,
		Args:  takes(1, -1),
		RunE: withEngine(func(ctx context.Context, client *api.Client, args []string) error {
			stop := func(id task.ID) (api.Task, error) { return client.Stop(ctx, id) }
			return forEachTask(ctx, c, client, args, stop, func(t api.Task) { printOutcome(c.stdout, t) })
		}),
	})
}
