package tasks

import (
	"context"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/cmd/internal/cli/describe"
	"drover/cmd/internal/cli/turns"
	"drover/convoy/api"
	"drover/convoy/task"
)

func waitCommand(c *cli.Invocation) *cobra.Command {
	return c.JSONFlag(&cobra.Command{
		Use:   "wait TASK...",
		Short: "Wait for tasks to settle",
		Long:  "Wait for tasks to settle. With several, --json prints an array and the worst verdict counts.\n" + cli.ExitHelp,
		Args:  cli.Takes(1, -1),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			tasks := make([]api.Task, len(args))
			ids := make([]task.ID, len(args))
			for i, prefix := range args {
				// Finds edits made by hand since a task settled.
				_, _ = client.Refresh(ctx, task.ID(prefix))
				detail, err := client.Task(ctx, task.ID(prefix))
				if err != nil {
					return err
				}
				tasks[i] = detail.Task
				ids[i] = detail.ID
			}
			stop := turns.AnnounceAsks(ctx, c, client, ids...)
			defer stop()
			for i, t := range tasks {
				err := cli.WaitAcrossRestart(ctx, client, t.ID, func(client *api.Client) (err error) {
					tasks[i], err = client.Wait(ctx, t.ID)
					return err
				})
				if err != nil {
					return err
				}
			}
			if err := describe.PrintOutcomes(c, tasks...); err != nil {
				return err
			}
			for _, t := range tasks {
				if t.Caveat != "" {
					cli.Say(c.Stderr, "Warning for %s: %s", t.ID, t.Caveat)
				}
			}
			return cli.RequireReady(tasks...)
		}),
	})
}
