package main

import (
	"context"

	"github.com/spf13/cobra"

	"drover/convoy/api"
	"drover/convoy/task"
)

func (c *cli) discardCommand() *cobra.Command {
	return c.jsonFlag(&cobra.Command{
		Use:   "discard TASK...",
		Short: "Remove a task's worktree and branch, after a checkpoint",
		Long:  "Remove a task's worktree and branch, after a checkpoint.\n" + severalHelp,
		Args:  takes(1, -1),
		RunE: withEngine(func(ctx context.Context, client *api.Client, args []string) error {
			discard := func(id task.ID) (api.Closed, error) {
				closed, err := client.Discard(ctx, id)
				c.printNotes(closed.Notes)
				return closed, err
			}
			return forEachTask(ctx, c, client, args, discard, func(closed api.Closed) {
				say(c.stdout, "Discarded %[1]s. `drover restore %[1]s` brings it back.", closed.ID)
			})
		}),
	})
}

func (c *cli) restoreCommand() *cobra.Command {
	return c.jsonFlag(&cobra.Command{
		Use:   "restore TASK...",
		Short: "Bring a discarded task back, with its worktree",
		Long:  "Bring a discarded task back, with its worktree.\n" + severalHelp,
		Args:  takes(1, -1),
		RunE: withEngine(func(ctx context.Context, client *api.Client, args []string) error {
			restore := func(id task.ID) (api.Task, error) { return client.Restore(ctx, id) }
			return forEachTask(ctx, c, client, args, restore, func(t api.Task) { printOutcome(c.stdout, t) })
		}),
	})
}
