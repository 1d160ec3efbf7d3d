package tasks

import (
	"context"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/cmd/internal/cli/describe"
	"drover/cmd/internal/cli/turns"
	"drover/convoy/api"
	"drover/convoy/task"
)

func planCommand(c *cli.Invocation) *cobra.Command {
	cmd := cli.Family("plan", "Read, edit and approve a plan that an agent has made", planShowCommand(c), planEditCommand(c), planApproveCommand(c))
	cmd.Long = "Read, edit and approve a plan that an agent has made, as after `drover run --plan`.\n`drover continue TASK PROMPT` sends it back to be revised."
	return cmd
}

func planShowCommand(c *cli.Invocation) *cobra.Command {
	return c.JSONFlag(&cobra.Command{
		Use: "show TASK", Short: "Print the plan; --json adds its steps", Args: cli.Takes(1, 1),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			t, err := client.Task(ctx, task.ID(args[0]))
			if err != nil {
				return err
			}
			if t.Plan == nil {
				return task.NoPlan(t.ID)
			}
			return c.Print(struct {
				*task.Proposal
				Steps []string `json:"steps"`
			}{t.Plan, append([]string{}, task.PlanSteps(t.Plan.Text)...)}, func() { cli.Say(c.Stdout, "%s", t.Plan.Text) })
		}),
	})
}

func planEditCommand(c *cli.Invocation) *cobra.Command {
	var text string
	return c.JSONFlag(&cobra.Command{
		Use: "edit TASK TEXT|-", Short: "Replace the plan's text, and keep it waiting", Args: cli.Takes(2, 2),
		PreRunE: func(_ *cobra.Command, args []string) (err error) {
			text, err = c.ReadArg(args[1], task.MaxPrompt)
			return err
		},
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			t, err := client.EditPlan(ctx, task.ID(args[0]), text)
			if err != nil {
				return err
			}
			return c.Print(t, func() { describe.PrintOutcome(c.Stdout, t) })
		}),
	})
}

func planApproveCommand(c *cli.Invocation) *cobra.Command {
	var approval api.Approval
	cmd := &cobra.Command{
		Use: "approve TASK", Short: "Have the plan carried out, and wait for the verdict",
		Long: "Have the plan carried out in the same conversation, and wait for the verdict.\n" +
			"With --split each step becomes a subtask, and the task then combines their work.\n" + cli.ExitHelp,
	}
	turns.StartsTurn(c, cmd, func(ctx context.Context, client *api.Client, id task.ID) (api.Task, error) {
		return client.ApprovePlan(ctx, id, approval)
	})
	flags := cmd.Flags()
	flags.BoolVar(&approval.Split, "split", false, "make a subtask of each step, each starting from the one before")
	flags.BoolVar(&approval.Parallel, "parallel", false, "with --split, let the steps run side by side")
	flags.StringVar((*string)(&approval.Mode), "mode", "", "what the agent may do from now on (the task's mode)")
	return cmd
}
