package review

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/convoy/api"
	"drover/convoy/task"
)

// rollbackCommand gives cmd the work of a revert or a rewind, either of which can be undone.
func rollbackCommand(c *cli.Invocation, cmd *cobra.Command, work func(context.Context, *api.Client, []string) (api.RolledBack, error)) *cobra.Command {
	cmd.RunE = cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
		back, err := work(ctx, client, args)
		if err != nil {
			return err
		}
		return c.Print(back, func() {
			cli.Say(c.Stdout, "%s", back.Done)
			cli.Say(c.Stdout, "`drover undo %s` takes that back.", args[0])
		})
	})
	return c.JSONFlag(cmd)
}

func revertCommand(c *cli.Invocation) *cobra.Command {
	var (
		scope       scopeFlags
		hunk, shown string
	)
	cmd := &cobra.Command{Use: "revert TASK PATH", Short: "Take back a task's changes to a file, or one hunk of them", Args: cli.Takes(2, 2)}
	cmd.Flags().StringVar(&hunk, "hunk", "", "the id of a hunk, from drover review TASK PATH")
	cmd.Flags().StringVar(&shown, "shown", "", `refuse if the file has changed since this "to" of drover review --json`)
	rollbackCommand(c, scope.add(cmd), func(ctx context.Context, client *api.Client, args []string) (api.RolledBack, error) {
		file, err := scope.file(ctx, client, args)
		if err != nil {
			return api.RolledBack{}, err
		}
		if shown != "" {
			file.To = shown
		}
		return client.Revert(ctx, task.ID(args[0]), api.Revert{ShownFile: file, Hunk: hunk})
	})
	cli.PerProject(cmd)
	return cmd
}

func rewindCommand(c *cli.Invocation) *cobra.Command {
	cmd := &cobra.Command{Use: "rewind TASK CHECKPOINT", Short: "Return a task's worktree to one of its checkpoints", Args: cli.Takes(2, 2)}
	rollbackCommand(c, cmd, func(ctx context.Context, client *api.Client, args []string) (api.RolledBack, error) {
		return client.Rewind(ctx, task.ID(args[0]), api.Rewind{To: args[1]})
	})
	cli.PerProject(cmd)
	return cmd
}

func undoCommand(c *cli.Invocation) *cobra.Command {
	cmd := &cobra.Command{
		Use: "undo TASK", Short: "Take back a task's last revert or rewind", Args: cli.Takes(1, 1),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			back, err := client.UndoRollback(ctx, task.ID(args[0]))
			if err != nil {
				return err
			}
			return c.Print(back, func() { cli.Say(c.Stdout, "%s", back.Done) })
		}),
	}
	cli.PerProject(cmd)
	return c.JSONFlag(cmd)
}

func checkpointsCommand(c *cli.Invocation) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "checkpoints TASK",
		Short: "List what a task can be rewound to",
		Args:  cli.Takes(1, 1),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			checkpoints, err := client.Checkpoints(ctx, task.ID(args[0]))
			if err != nil {
				return err
			}
			return c.Print(checkpoints, func() {
				rows := [][]string{{"NAME", "TAKEN", "COMMIT", "HOLDS THE WORKTREE"}}
				for _, checkpoint := range checkpoints {
					if checkpoint.Current {
						checkpoint.Label += " (as it is now)"
					}
					rows = append(rows, []string{checkpoint.Name, checkpoint.At.Local().Format(time.DateTime), task.Clip(checkpoint.Commit, 10), checkpoint.Label})
				}
				cli.Table(c.Stdout, rows)
			})
		}),
	}
	cli.PerProject(cmd)
	cli.CompleteTasks(cmd, cli.AnyState)
	return c.JSONFlag(cmd)
}
