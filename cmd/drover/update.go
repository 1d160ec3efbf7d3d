package main

import (
	"context"

	"github.com/spf13/cobra"

	"drover/convoy/api"
	"drover/convoy/task"
)

func sourceFlags(cmd *cobra.Command, update *api.UpdateFromBase) {
	cmd.Flags().StringVar(&update.From, "from", "", "the branch to take in (the task's target)")
	cmd.Flags().BoolVar(&update.Pushed, "pushed", false, "fetch and take in the commits that others pushed to the task's branch")
	cmd.MarkFlagsMutuallyExclusive("from", "pushed")
}

func (c *cli) updateCommand() *cobra.Command {
	var update api.UpdateFromBase
	cmd := &cobra.Command{
		Use:   "update TASK",
		Short: "Merge the base into a task's worktree, and run its checks again",
		Long:  "Merge the base into a task's worktree, and run its checks again. A conflict changes nothing, unless --by-hand is given.\n" + exitHelp,
		Args:  takes(1, 1),
		RunE: withEngine(func(ctx context.Context, client *api.Client, args []string) error {
			updated, err := client.UpdateFromBase(ctx, task.ID(args[0]), update)
			if err == nil {
				updated.Task, err = client.Wait(ctx, updated.ID)
			}
			if err != nil {
				return withNextCommand(err, args[0], update)
			}
			err = c.print(updated, func() {
				if updated.Commits == 0 {
					say(c.stdout, "Already up to date with %s.", updated.From)
				} else {
					say(c.stdout, "Took in %s of %s.", task.Count(updated.Commits, "commit"), updated.From)
				}
				printOutcome(c.stdout, updated.Task)
			})
			if err != nil {
				return err
			}
			return verdictOf(updated.Task)
		}),
	}
	sourceFlags(cmd, &update)
	cmd.Flags().BoolVar(&update.ByHand, "by-hand", false, "leave conflict markers in the files, for you to resolve")
	return c.jsonFlag(cmd)
}

func (c *cli) resolveCommand() *cobra.Command {
	var (
		update api.UpdateFromBase
		detach bool
	)
	cmd := &cobra.Command{
		Use:   "resolve TASK",
		Short: "Update a task from its base, and ask the agent to resolve the conflicts",
		Long:  "Update a task from its base, and ask the agent to resolve the conflicts, or to fix the checks that failed before a merge.\n" + exitHelp,
		Args:  takes(1, 1),
		RunE: withEngine(func(ctx context.Context, client *api.Client, args []string) error {
			t, err := client.Resolve(ctx, task.ID(args[0]), update)
			if err != nil {
				return err
			}
			return c.finishTurn(ctx, client, t, detach)
		}),
	}
	sourceFlags(cmd, &update)
	detachFlag(cmd, &detach)
	return c.jsonFlag(cmd)
}
