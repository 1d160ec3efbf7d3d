package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"drover/convoy/api"
	"drover/convoy/task"
)

func (c *cli) logCommand() *cobra.Command {
	var raw, journal, follow bool
	var attempt int
	cmd := &cobra.Command{
		Use:   "log TASK",
		Short: "Print a task's conversation",
		Args:  takes(1, 1),
		RunE: withEngine(func(ctx context.Context, client *api.Client, args []string) error {
			t, err := client.Task(ctx, task.ID(args[0]))
			if err != nil {
				return err
			}
			log := logPrinter{out: c.stdout}
			switch {
			case journal && (raw || follow):
				return task.Refuse(task.CodeInvalid, "--journal goes with neither --raw nor --follow; leave one out.")
			case journal:
				return client.Journal(ctx, c.exact(), t.ID, cmp.Or(attempt, t.Attempts))
			case raw && attempt == 0:
				return client.Stdout(ctx, c.exact(), t.ID, t.Attempts, follow)
			case raw:
				return client.Stdout(ctx, c.exact(), t.ID, attempt, follow)
			case attempt != 0:
				return task.Refuse(task.CodeInvalid, "--attempt goes with --raw or --journal; the conversation runs through all attempts.")
			case follow:
				return surviving(ctx, client, t.ID, func(client *api.Client) error {
					_, err := log.follow(ctx, client, t.ID)
					return err
				})
			default:
				defer log.endLine()
				return log.catchUp(ctx, client, t.ID)
			}
		}),
	}
	cmd.Flags().BoolVar(&raw, "raw", false, "print the CLI's own stdout")
	cmd.Flags().BoolVar(&journal, "journal", false, "print all that the verdict rests on, from which drover verify repeats it")
	cmd.Flags().IntVar(&attempt, "attempt", 0, "with --raw or --journal, the attempt's number (the last)")
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "go on printing until the attempt ends")
	return cmd
}
