package main

import (
	"context"

	"github.com/spf13/cobra"

	"drover/convoy/api"
	"drover/convoy/task"
)

func (c *cli) waitCommand() *cobra.Command {
	return c.jsonFlag(&cobra.Command{
		Use:   "wait TASK...",
		Short: "Wait for tasks to settle",
		Long:  "Wait for tasks to settle. With several, --json prints an array and the worst verdict counts.\n" + exitHelp,
		Args:  takes(1, -1),
		RunE: withEngine(func(ctx context.Context, client *api.Client, args []string) error {
			tasks, ids := make([]api.Task, len(args)), make([]task.ID, len(args))
			for i, prefix := range args {
				// Finds edits made by hand since a task settled.
				_, _ = client.Refresh(ctx, task.ID(prefix))
				detail, err := client.Task(ctx, task.ID(prefix))
				if err != nil {
					return err
				}
				tasks[i], ids[i] = detail.Task, detail.ID
			}
			stop := c.announceAsks(ctx, client, ids...)
			defer stop()
			for i, t := range tasks {
				err := surviving(ctx, client, t.ID, func(client *api.Client) (err error) {
					tasks[i], err = client.Wait(ctx, t.ID)
					return err
				})
				if err != nil {
					return err
				}
			}
			if err := c.printOutcomes(tasks); err != nil {
				return err
			}
			for _, t := range tasks {
				if t.Caveat != "" {
					say(c.stderr, "Warning for %s: %s", t.ID, t.Caveat)
				}
			}
			return verdictOf(tasks...)
		}),
	})
}
