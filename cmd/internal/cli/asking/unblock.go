package asking

import (
	"context"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/cmd/internal/cli/describe"
	"drover/cmd/internal/cli/turns"
	"drover/convoy/api"
	"drover/convoy/task"
)

func unblockCommand(c *cli.Invocation) *cobra.Command {
	const short = "Allow the paths and hosts that the sandbox kept from a task, and run again what failed"
	var detach bool
	cmd := &cobra.Command{
		Use: "unblock TASK [PATH|HOST...]", Short: short, Args: cli.Takes(1, 1+task.MaxBlocks),
		Long: short + ".\nThey are added to the project's settings, so later tasks have them too. Name some to allow only those.\n" + cli.ExitHelp,
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			result, err := client.Unblock(ctx, task.ID(args[0]), api.Unblock{Targets: args[1:]})
			if err != nil {
				return err
			}
			for _, note := range result.Notes {
				cli.Say(c.Stderr, "%s", note)
			}
			t := result.Task
			if detach || t.State == task.Queued || t.State == task.Preparing || t.State == task.Running {
				return turns.Finish(ctx, c, client, t, detach)
			}
			// Follow an attempt past the last, so that only the checks' output is shown.
			t.Attempts++
			t, err = turns.Await(ctx, c, client, t)
			if err != nil {
				return err
			}
			if err := describe.PrintOutcomes(c, t); err != nil {
				return err
			}
			return cli.RequireReady(t)
		}),
	}
	turns.DetachFlag(cmd, &detach)
	return c.JSONFlag(cmd)
}
