package main

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"drover/convoy/api"
	"drover/convoy/task"
)

// queueFlags are what `run` and `queue edit` can ask of the queue.
func queueFlags(cmd *cobra.Command, request *api.NewTask) {
	flags := cmd.Flags()
	flags.StringVar((*string)(&request.After), "after", "", "wait until this task is ready, and start from its result")
	flags.BoolVar(&request.AfterMerge, "once-merged", false, "with --after, wait until that task is merged")
	flags.BoolVar(&request.Draft, "draft", false, "keep it as a draft, until drover queue add")
	flags.Int64Var(&request.Budget.Tokens, "budget-tokens", 0, "start no further turn once the task has used this many tokens")
	flags.Float64Var(&request.Budget.CostUSD, "budget-usd", 0, "start no further turn once its reported cost is this many dollars")
}

func (c *cli) queueEditCommand() *cobra.Command {
	var turn turnFlags
	var asked api.NewTask
	cmd := &cobra.Command{
		Use:   "edit TASK [flags] [PROMPT|-]",
		Short: "Change a draft or a queued task, or the budget of any task",
		Long:  "Change a draft or a queued task, or the budget of any task. What is not given stays; an empty value clears.",
		Args:  takes(1, 2),
	}
	cmd.RunE = withEngine(func(ctx context.Context, client *api.Client, args []string) error {
		if err := cmp.Or(turn.check(cmd), asked.Budget.Check()); err != nil {
			return err
		}
		prompt, err := c.readArg(argOr(args, 1, ""), task.MaxPrompt)
		if err != nil {
			return err
		}
		t, err := client.Task(ctx, task.ID(args[0]))
		if err != nil {
			return err
		}
		edit := editOf(cmd, t, asked, &turn)
		if len(args) > 1 {
			edit.Prompt = &prompt
		}
		return c.printQueued(client.EditTask(ctx, t.ID, edit))
	})
	flags := cmd.Flags()
	flags.StringVar((*string)(&asked.Agent), "agent", "", "the agent's id")
	flags.StringVar(&asked.Account, "account", "", "a named account")
	flags.StringVar(&turn.mode, "mode", "", "what the agent may do")
	flags.StringVar(&turn.model, "model", "", "the model, as the agent names it")
	flags.StringVar(&turn.effort, "effort", "", "the reasoning effort")
	flags.DurationVar(&turn.timeout, "timeout", 0, "the time limit of one attempt")
	queueFlags(cmd, &asked)
	return c.jsonFlag(cmd)
}

// editOf returns what the flags that were given would change in t.
func editOf(cmd *cobra.Command, t api.TaskDetail, asked api.NewTask, turn *turnFlags) (edit api.TaskEdit) {
	changed := func(names ...string) bool { return slices.ContainsFunc(names, cmd.Flags().Changed) }
	if changed("agent", "account", "mode", "model", "effort", "timeout") {
		o := t.History[len(t.History)-1].Options
		if changed("agent") && asked.Agent != o.Agent {
			o = task.Options{Agent: asked.Agent, Mode: o.Mode, TimeoutSeconds: o.TimeoutSeconds}
		}
		overlay(cmd, "account", &o.Account, asked.Account)
		turn.overlay(cmd, &o)
		edit.Options = &o
	}
	if changed("after", "once-merged") {
		edit.After = cmp.Or(t.After, &task.After{})
		overlay(cmd, "after", &edit.After.Task, asked.After)
		edit.After.Merged = asked.AfterMerge
	}
	if changed("budget-tokens", "budget-usd") {
		edit.Budget = &cmp.Or(t.Allowance, &task.Allowance{}).Budget
		overlay(cmd, "budget-tokens", &edit.Budget.Tokens, asked.Budget.Tokens)
		overlay(cmd, "budget-usd", &edit.Budget.CostUSD, asked.Budget.CostUSD)
	}
	overlay(cmd, "draft", &edit.Draft, &asked.Draft)
	return edit
}
