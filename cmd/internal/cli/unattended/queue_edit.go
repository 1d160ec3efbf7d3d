package unattended

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/cmd/internal/cli/describe"
	"drover/cmd/internal/cli/turns"
	"drover/convoy/api"
	"drover/convoy/task"
)

func queueEditCommand(c *cli.Invocation) *cobra.Command {
	var turn turns.Flags
	var asked api.NewTask
	cmd := &cobra.Command{
		Use:   "edit TASK [flags] [PROMPT|-]",
		Short: "Change a draft or a queued task, or the budget of any task",
		Long:  "Change a draft or a queued task, or the budget of any task. What is not given stays; an empty value clears.",
		Args:  cli.Takes(1, 2),
	}
	cmd.RunE = cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
		if err := cmp.Or(turn.Check(cmd), asked.Budget.Check()); err != nil {
			return err
		}
		prompt, err := c.ReadArg(cli.ArgOr(args, 1, ""), task.MaxPrompt)
		if err != nil {
			return err
		}
		t, err := client.Task(ctx, task.ID(args[0]))
		if err != nil {
			return err
		}
		edit := editFromFlags(cmd, t, asked, &turn)
		if len(args) > 1 {
			edit.Prompt = &prompt
		}
		edited, err := client.EditTask(ctx, t.ID, edit)
		if err != nil {
			return err
		}
		return describe.PrintQueued(c, edited)
	})
	flags := cmd.Flags()
	flags.StringVar((*string)(&asked.Agent), "agent", "", "the agent's id")
	flags.StringVar(&asked.Account, "account", "", "a named account")
	flags.StringVar(&turn.Mode, "mode", "", "what the agent may do")
	flags.StringVar(&turn.Model, "model", "", "the model, as the agent names it")
	flags.StringVar(&turn.Effort, "effort", "", "the reasoning effort")
	flags.DurationVar(&turn.Timeout, "timeout", 0, "the time limit of one attempt")
	turns.QueueFlags(cmd, &asked)
	return c.JSONFlag(cmd)
}

// editFromFlags returns what the flags that were given would change in t.
func editFromFlags(cmd *cobra.Command, t api.TaskDetail, asked api.NewTask, turn *turns.Flags) (edit api.TaskEdit) {
	changed := func(names ...string) bool { return slices.ContainsFunc(names, cmd.Flags().Changed) }
	if changed("agent", "account", "mode", "model", "effort", "timeout") {
		o := t.History[len(t.History)-1].Options
		if t.ModeIsDefault {
			o.Mode = ""
		}
		if changed("agent") && asked.Agent != o.Agent {
			o = task.Options{Agent: asked.Agent, Mode: o.Mode, TimeoutSeconds: o.TimeoutSeconds}
		}
		cli.SetIfGiven(cmd, "account", &o.Account, asked.Account)
		turn.Overlay(cmd, &o)
		edit.Options = &o
	}
	if changed("after", "once-merged") {
		tasks := cmp.Or(t.After, &task.After{}).Tasks()
		cli.SetIfGiven(cmd, "after", &tasks, asked.Following().Tasks())
		edit.After = new(task.AfterAll(tasks, asked.AfterMerge))
	}
	if changed("budget-tokens", "budget-usd") {
		edit.Budget = &cmp.Or(t.Allowance, &task.Allowance{}).Budget
		cli.SetIfGiven(cmd, "budget-tokens", &edit.Budget.Tokens, asked.Budget.Tokens)
		cli.SetIfGiven(cmd, "budget-usd", &edit.Budget.CostUSD, asked.Budget.CostUSD)
	}
	cli.SetIfGiven(cmd, "draft", &edit.Draft, &asked.Draft)
	return edit
}
