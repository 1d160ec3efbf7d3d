package review

import (
	"context"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/cmd/internal/cli/describe"
	"drover/cmd/internal/cli/turns"
	"drover/convoy/api"
	"drover/convoy/task"
)

func checksCommand(c *cli.Invocation) *cobra.Command {
	show := c.JSONFlag(&cobra.Command{
		Use:   "show TASK",
		Short: "Show a task's set-up and checks, their output, and whether they are stale",
		Args:  cli.Takes(1, 1),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			commands, err := client.Commands(ctx, task.ID(args[0]))
			if err != nil {
				return err
			}
			return c.Print(commands, func() {
				describe.PrintCommands(c.Stdout, commands, true)
				if commands.Standing == task.StandingNone && len(commands.Checks) == 0 && commands.Problem == "" {
					cli.Say(c.Stdout, "Not checked: this task has no checks. Add one with `drover project set --check CMD`.")
				}
			})
		}),
	})
	return cli.Family("checks", "Show a task's checks, run them again, or send their failures to the agent", show, runChecksCommand(c), fixChecksCommand(c))
}

func runChecksCommand(c *cli.Invocation) *cobra.Command {
	const short = "Run a task's checks again on its worktree as it is now"
	var detach bool
	cmd := &cobra.Command{
		Use: "run TASK", Short: short, Long: short + ".\n" + cli.ExitHelp, Args: cli.Takes(1, 1),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			t, err := client.RunChecks(ctx, task.ID(args[0]))
			if err != nil {
				return err
			}
			if detach {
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
			if t.Checks.Unproven() {
				return cli.ErrAttention
			}
			return cli.RequireReady(t)
		}),
	}
	turns.DetachFlag(cmd, &detach)
	return c.JSONFlag(cmd)
}

func fixChecksCommand(c *cli.Invocation) *cobra.Command {
	const short = "Continue a task with the output of its failed checks"
	cmd := &cobra.Command{Use: "fix TASK...", Short: short, Long: short + ".\n" + cli.ExitHelp}
	return turns.StartsTurns(c, cmd, func(ctx context.Context, client *api.Client, id task.ID) (api.Task, error) {
		return client.FixChecks(ctx, id)
	})
}
