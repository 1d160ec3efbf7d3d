package land

import (
	"context"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/cmd/internal/cli/describe"
	"drover/cmd/internal/cli/turns"
	"drover/convoy/api"
	"drover/convoy/task"
)

func sourceFlags(cmd *cobra.Command, update *api.UpdateFromBase) {
	cmd.Flags().StringVar(&update.From, "from", "", "the branch to take in (the task's target)")
	cmd.Flags().BoolVar(&update.Pushed, "pushed", false, "fetch and take in the commits that others pushed to the task's branch")
	cmd.Flags().BoolVar(&update.Fetch, "fetch", false, "catch up with the target's remote, and fast-forward the target where that harms nothing")
	cmd.Flags().StringVar(&update.Onto, "onto", "", "move the task's own change onto another branch, which becomes its target")
	cmd.MarkFlagsMutuallyExclusive("from", "pushed", "fetch")
	cmd.MarkFlagsMutuallyExclusive("from", "pushed", "onto")
}

func updateCommand(c *cli.Invocation) *cobra.Command {
	var update api.UpdateFromBase
	cmd := &cobra.Command{
		Use:   "update TASK",
		Short: "Merge the base into a task's worktree, and run its checks again",
		Long:  "Merge the base into a task's worktree, and run its checks again. A conflict changes nothing, unless --by-hand is given.\n" + cli.ExitHelp,
		Args:  cli.Takes(1, 1),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			updated, err := client.UpdateFromBase(ctx, task.ID(args[0]), update)
			if err == nil {
				updated.Task, err = client.Wait(ctx, updated.ID)
			}
			if err != nil {
				return withNextCommand(withOntoAdvice(err, args[0]), args[0], update)
			}
			if update.Fetch {
				// It was worked out before the target moved.
				updated.Outlook = nil
			}
			err = c.Print(updated, func() {
				cli.Say(c.Stdout, "%s", updated.Summary())
				for _, note := range updated.Notes {
					cli.Say(c.Stdout, "%s", note)
				}
				describe.PrintOutcome(c.Stdout, updated.Task)
			})
			if err != nil {
				return err
			}
			return cli.RequireReady(updated.Task)
		}),
	}
	sourceFlags(cmd, &update)
	cmd.Flags().BoolVar(&update.ByHand, "by-hand", false, "leave conflict markers in the files, for you to resolve")
	cli.PerProject(cmd)
	return c.JSONFlag(cmd)
}

func resolveCommand(c *cli.Invocation) *cobra.Command {
	var update api.UpdateFromBase
	cmd := &cobra.Command{
		Use:   "resolve TASK...",
		Short: "Update a task from its base, and ask the agent to resolve the conflicts",
		Long:  "Update a task from its base, and ask the agent to resolve the conflicts, or to fix the checks that failed before a merge.\n" + cli.ExitHelp,
	}
	turns.StartsTurns(c, cmd, func(ctx context.Context, client *api.Client, id task.ID) (api.Task, error) {
		return client.Resolve(ctx, id, update)
	})
	sourceFlags(cmd, &update)
	cli.PerProjectOfEach(cmd)
	return cmd
}
