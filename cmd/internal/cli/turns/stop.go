package turns

import (
	"context"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/cmd/internal/cli/describe"
	"drover/convoy/api"
	"drover/convoy/task"
)

// StopCommand returns a command that stops tasks. It is both `drover stop` and `drover queue cancel`.
func StopCommand(c *cli.Invocation, use, short string) *cobra.Command {
	cmd := &cobra.Command{
		Use:   use,
		Short: short,
		Long:  "End a task's attempt and all its processes, keeping its work.\n" + cli.SeveralHelp,
		Args:  cli.Takes(1, -1),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			stop := func(id task.ID) (api.Task, error) { return client.Stop(ctx, id) }
			return cli.ForEachTask(ctx, c, client, args, stop, func(t api.Task) { describe.PrintOutcome(c.Stdout, t) })
		}),
	}
	return c.JSONFlag(cmd)
}
