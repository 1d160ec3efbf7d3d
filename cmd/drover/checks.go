package main

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"drover/convoy/api"
	"drover/convoy/task"
)

// checkFlags are the flags of run that choose a task's checks.
func checkFlags(cmd *cobra.Command, request *api.NewTask) {
	cmd.Flags().StringArrayVar(&request.Checks, "check", nil, "a shell command that must pass after each turn; may be repeated")
	cmd.Flags().Func("check-retries", "send failed checks back to the agent up to `N` times (the project's setting)", func(text string) error {
		request.CheckRetries = new(int)
		if _, err := fmt.Sscanln(text, request.CheckRetries); err != nil {
			return fmt.Errorf("give a number from 0 to %d", task.MaxCheckRetries)
		}
		return nil
	})
}

func (c *cli) checksCommand() *cobra.Command {
	show := c.jsonFlag(&cobra.Command{
		Use:   "show TASK",
		Short: "Show a task's set-up and checks, their output, and whether they are stale",
		Args:  takes(1, 1),
		RunE: withEngine(func(ctx context.Context, client *api.Client, args []string) error {
			commands, err := client.Commands(ctx, task.ID(args[0]))
			if err != nil {
				return err
			}
			return c.print(commands, func() {
				printCommands(c.stdout, commands, true)
				if commands.Standing == task.StandingNone && len(commands.Checks) == 0 && commands.Problem == "" {
					say(c.stdout, "Not checked: this task has no checks. Add one with `drover project set --check CMD`.")
				}
			})
		}),
	})
	return family("checks", "Show a task's checks, run them again, or send their failures to the agent", show,
		c.checksTurn("run", "Run a task's checks again on its worktree as it is now", (*api.Client).RunChecks),
		c.checksTurn("fix", "Continue a task with the output of its failed checks", (*api.Client).FixChecks))
}

func (c *cli) checksTurn(verb, short string, begin func(*api.Client, context.Context, task.ID) (api.Task, error)) *cobra.Command {
	var detach bool
	cmd := &cobra.Command{
		Use: verb + " TASK", Short: short, Long: short + ".\n" + exitHelp, Args: takes(1, 1),
		RunE: withEngine(func(ctx context.Context, client *api.Client, args []string) error {
			t, err := begin(client, ctx, task.ID(args[0]))
			if err != nil {
				return err
			}
			if verb == "fix" || detach {
				return c.finishTurn(ctx, client, t, detach)
			}
			// Past every attempt, so that only the commands' output is shown.
			t.Attempts++
			if t, err = c.await(ctx, client, t); err != nil {
				return err
			}
			if err := c.printOutcomes([]api.Task{t}); err != nil {
				return err
			}
			if t.Checks.Unproven() {
				return errAttention
			}
			return verdictOf(t)
		}),
	}
	detachFlag(cmd, &detach)
	return c.jsonFlag(cmd)
}

// printCommands lists what Drover ran. The output of a failure is always shown.
func printCommands(w io.Writer, commands api.Commands, allOutput bool) {
	output := func(x task.Execution) {
		if text := strings.TrimRight(x.Output, "\n"); text != "" && (allOutput || x.Failed()) {
			if x.Cut > 0 {
				say(w, "    (%s of earlier output is not kept)", task.Bytes(int64(x.Cut)))
			}
			say(w, "    %s", strings.ReplaceAll(text, "\n", "\n    "))
		}
	}
	if setup := commands.Setup; setup != nil {
		say(w, "\nSet-up %s %s.", setup.Name(), setup.Ending())
		output(*setup)
	}
	if commands.Standing != task.StandingNone || len(commands.Checks) > 0 {
		say(w, "\n%s: %s", strings.TrimSpace("Checks, run by Drover "+commands.Trial), commands.Standing)
	}
	for _, check := range commands.Checks {
		line := "  " + check.Name() + " " + check.Ending()
		if check.Tree != "" {
			line += fmt.Sprintf(" on tree %.10s", check.Tree)
		}
		if commands.Tree != "" && commands.Trial == "" && check.Tree != commands.Tree {
			line += fmt.Sprintf("; the worktree is now %.10s", commands.Tree)
		}
		say(w, "%s.", line)
		output(check.Execution)
	}
	if commands.Problem != "" {
		say(w, "%s", commands.Problem)
	}
}
