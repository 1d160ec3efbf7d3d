package tasks

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/cmd/internal/cli/turns"
	"drover/convoy/api"
	"drover/convoy/task"
)

func logCommand(c *cli.Invocation) *cobra.Command {
	var raw, journal, follow bool
	var attempt int
	cmd := &cobra.Command{
		Use:   "log TASK",
		Short: "Print a task's conversation",
		Args:  cli.Takes(1, 1),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			t, err := client.Task(ctx, task.ID(args[0]))
			if err != nil {
				return err
			}
			log := turns.LogPrinter{Out: c.Stdout}
			switch {
			case journal && (raw || follow):
				return task.Refuse(task.CodeInvalid, "--journal goes with neither --raw nor --follow; leave one out.")
			case journal:
				return client.Journal(ctx, c.ExactOutput(), t.ID, cmp.Or(attempt, t.Attempts))
			case raw:
				return client.Stdout(ctx, c.ExactOutput(), t.ID, cmp.Or(attempt, t.Attempts), follow)
			case attempt != 0:
				return task.Refuse(task.CodeInvalid, "--attempt goes with --raw or --journal; the conversation runs through all attempts.")
			case follow:
				return cli.WaitAcrossRestart(ctx, client, t.ID, func(client *api.Client) error {
					_, err := log.Follow(ctx, client, t.ID)
					return err
				})
			default:
				defer log.EndLine()
				return log.CatchUp(ctx, client, t.ID)
			}
		}),
	}
	cmd.Flags().BoolVar(&raw, "raw", false, "print the CLI's own stdout")
	cmd.Flags().BoolVar(&journal, "journal", false, "print all that the verdict rests on, from which drover verify repeats it")
	cmd.Flags().IntVar(&attempt, "attempt", 0, "with --raw or --journal, the attempt's number (the last)")
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "go on printing until the attempt ends")
	cli.CompleteTasks(cmd, cli.AnyState)
	return cmd
}
