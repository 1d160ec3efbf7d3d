package land

import (
	"context"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/cmd/internal/cli/describe"
	"drover/convoy/api"
	"drover/convoy/task"
)

func discardCommand(c *cli.Invocation) *cobra.Command {
	return c.JSONFlag(&cobra.Command{
		Use:   "discard TASK...",
		Short: "Remove a task's worktree and branch, after a checkpoint",
		Long:  "Remove a task's worktree and branch, after a checkpoint.\n" + cli.SeveralHelp,
		Args:  cli.Takes(1, -1),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			discard := func(id task.ID) (api.Closed, error) {
				closed, err := client.Discard(ctx, id)
				c.PrintNotes(closed.Notes)
				return closed, err
			}
			return cli.ForEachTask(ctx, c, client, args, discard, func(closed api.Closed) {
				cli.Say(c.Stdout, "Discarded %[1]s. `drover restore %[1]s` brings it back.", closed.ID)
			})
		}),
	})
}

func restoreCommand(c *cli.Invocation) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "restore TASK...",
		Short: "Bring a discarded task back, with its worktree",
		Long:  "Bring a discarded task back, with its worktree.\n" + cli.SeveralHelp,
		Args:  cli.Takes(1, -1),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			restore := func(id task.ID) (api.Task, error) { return client.Restore(ctx, id) }
			return cli.ForEachTask(ctx, c, client, args, restore, func(t api.Task) { describe.PrintOutcome(c.Stdout, t) })
		}),
	}
	cli.CompleteTasks(cmd, task.State.Closed)
	return c.JSONFlag(cmd)
}
