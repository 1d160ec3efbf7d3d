package main

import (
	"context"

	"github.com/spf13/cobra"

	"drover/convoy/api"
	"drover/convoy/task"
)

func (c *cli) planCommand() *cobra.Command {
	cmd := family("plan", "Read, edit and approve a plan that an agent has made", c.planShowCommand(), c.planEditCommand(), c.planApproveCommand())
	cmd.Long = "Read, edit and approve a plan that an agent has made, as after `drover run --plan`.\n`drover continue TASK PROMPT` sends it back to be revised."
	return cmd
}

func (c *cli) planShowCommand() *cobra.Command {
	return c.jsonFlag(&cobra.Command{
		Use: "show TASK", Short: "Print the plan; --json adds its steps", Args: takes(1, 1),
		RunE: withEngine(func(ctx context.Context, client *api.Client, args []string) error {
			t, err := client.Task(ctx, task.ID(args[0]))
			if err != nil {
				return err
			}
			if t.Plan == nil {
				return task.NoPlan(t.ID)
			}
			return c.print(struct {
				*task.Proposal
				Steps []string `json:"steps"`
			}{t.Plan, append([]string{}, task.PlanSteps(t.Plan.Text)...)}, func() { say(c.stdout, "%s", t.Plan.Text) })
		}),
	})
}

func (c *cli) planEditCommand() *cobra.Command {
	var text string
	return c.jsonFlag(&cobra.Command{
		Use: "edit TASK TEXT|-", Short: "Replace the plan's text, and keep it waiting", Args: takes(2, 2),
		PreRunE: func(_ *cobra.Command, args []string) (err error) {
			text, err = c.readArg(args[1], task.MaxPrompt)
			return err
		},
		RunE: withEngine(func(ctx context.Context, client *api.Client, args []string) error {
			t, err := client.EditPlan(ctx, task.ID(args[0]), text)
			if err != nil {
				return err
			}
			return c.print(t, func() { printOutcome(c.stdout, t) })
		}),
	})
}

func (c *cli) planApproveCommand() *cobra.Command {
	var approval api.Approval
	var detach bool
	cmd := &cobra.Command{
		Use: "approve TASK", Short: "Have the plan carried out, and wait for the verdict", Args: takes(1, 1),
		Long: "Have the plan carried out in the same conversation, and wait for the verdict.\n" +
			"With --split each step becomes a subtask, and the task then combines their work.\n" + exitHelp,
		RunE: withEngine(func(ctx context.Context, client *api.Client, args []string) error {
			t, err := client.ApprovePlan(ctx, task.ID(args[0]), approval)
			if err != nil {
				return err
			}
			return c.finishTurn(ctx, client, t, detach)
		}),
	}
	flags := cmd.Flags()
	flags.BoolVar(&approval.Split, "split", false, "make a subtask of each step, each starting from the one before")
	flags.BoolVar(&approval.Parallel, "parallel", false, "with --split, let the steps run side by side")
	flags.StringVar((*string)(&approval.Mode), "mode", "", "what the agent may do from now on (the task's mode)")
	detachFlag(cmd, &detach)
	return c.jsonFlag(cmd)
}
