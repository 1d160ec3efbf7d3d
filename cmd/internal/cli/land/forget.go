package land

import (
	"context"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/convoy/api"
	"drover/convoy/task"
)

func forgetCommand(c *cli.Invocation) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "forget TASK...",
		Short: "Erase a merged or discarded task for good",
		Long: "Erase a merged or discarded task for good, with its subtasks: its conversation, journals, checkpoints\n" +
			"and kept files. This cannot be undone. What it merged or pushed stays.\n" + cli.SeveralHelp,
		Args: cli.Takes(1, -1),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			gone := map[task.ID]bool{}
			forget := func(id task.ID) (api.Forgotten, error) {
				// A subtask may be named along with its parent.
				if gone[id] {
					return api.Forgotten{ID: id}, nil
				}
				forgotten, err := client.Forget(ctx, id)
				for _, subtask := range forgotten.Subtasks {
					gone[subtask] = true
				}
				c.PrintNotes(forgotten.Notes)
				return forgotten, err
			}
			return cli.ForEachTask(ctx, c, client, args, forget, func(forgotten api.Forgotten) {
				if len(forgotten.Subtasks) > 0 {
					cli.Say(c.Stdout, "Forgot %s, and %s.", forgotten.ID, task.Count(len(forgotten.Subtasks), "subtask"))
					return
				}
				cli.Say(c.Stdout, "Forgot %s.", forgotten.ID)
			})
		}),
	}
	cli.CompleteTasks(cmd, task.State.Closed)
	return c.JSONFlag(cmd)
}
