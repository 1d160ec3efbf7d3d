package unattended

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/cmd/internal/cli/describe"
	"drover/cmd/internal/cli/turns"
	"drover/convoy/api"
	"drover/convoy/task"
)

func stepCommands(c *cli.Invocation) []*cobra.Command {
	var choice api.ConvoyStep
	step := func(step api.Step, name, short string) *cobra.Command {
		cmd := &cobra.Command{
			Use: name + " CONVOY [TASK...]", Short: short, Args: cli.Takes(1, -1),
			Long: short + ".\nExit status: 0 done for every task, 3 refused for some, 2 wrong usage or refused input.",
			RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
				if step == api.StepContinue {
					args = args[:len(args)-1]
				}
				choice.Tasks = cli.TaskIDs(args[1:])
				return takeStep(ctx, c, client, task.ConvoyID(args[0]), step, choice)
			}),
		}
		if step != api.StepKeep && step != api.StepRestore && step != api.StepStop {
			cmd.Flags().StringArrayVar(&choice.Patches, "patch", nil, "choose the open tasks that have this patch now")
		}
		return c.JSONFlag(cmd)
	}
	retry := step(api.StepRetry, "retry", "Continue the tasks that need attention or were stopped")
	follow := step(api.StepContinue, "continue", "Send one follow-up to every open task, or to those chosen")
	follow.Use = follow.Use + " PROMPT|-"
	follow.Args = cli.Takes(2, -1)
	follow.PreRunE = func(_ *cobra.Command, args []string) (err error) {
		choice.Prompt, err = c.ReadPrompt(args[len(args)-1])
		return err
	}
	for _, cmd := range []*cobra.Command{retry, follow} {
		cmd.Flags().StringVar((*string)(&choice.Mode), "mode", "", "what the agents may do from now on")
	}
	merge := step(api.StepMerge, "merge", "Land the chosen tasks, each on its own base branch")
	merge.Flags().StringVar((*string)(&choice.Method), "method", string(task.Squash), "squash, merge or rebase")
	pull := step(api.StepPullRequest, "pr", "Push the chosen tasks, and open a pull request for each")
	pull.Flags().BoolVar(&choice.Draft, "draft", false, "open them as drafts")
	for _, cmd := range []*cobra.Command{merge, pull} {
		cmd.Flags().BoolVar(&choice.Ready, "ready", false, "choose every ready task that changed something")
		cmd.Flags().BoolVar(&choice.Unproven, "unproven", false, turns.UnprovenHelp)
	}
	keep := step(api.StepKeep, "keep", "Keep one task of a race, and discard the others")
	keep.Use = "keep CONVOY TASK"
	keep.Args = cli.Takes(2, 2)
	return []*cobra.Command{
		retry, follow, merge, pull, keep,
		step(api.StepReview, "reviewed", "Record that you have reviewed a patch, for every task that has it"),
		step(api.StepStop, "stop", "Stop every active task, or those chosen"),
		step(api.StepDiscard, "discard", "Stop and discard the chosen tasks"),
		step(api.StepRestore, "restore", "Bring back every discarded task, or those chosen"),
	}
}

func takeStep(ctx context.Context, c *cli.Invocation, client *api.Client, id task.ConvoyID, step api.Step, choice api.ConvoyStep) error {
	stop := func() {}
	if step == api.StepMerge || step == api.StepPullRequest {
		// The step itself reports a convoy that cannot be found.
		convoy, _ := client.Convoy(ctx, id, false)
		stop = turns.ReportRechecks(ctx, c, client, convoy.Members...)
	}
	outcomes, err := client.StepConvoy(ctx, id, step, choice)
	stop()
	if err != nil {
		return err
	}
	var rows [][]string
	var verdict error
	for _, o := range outcomes {
		said := o.Task.State.Label() + "."
		switch pull := o.Task.PullRequest; {
		case o.Refusal != nil:
			said = "Refused: " + o.Refusal.Message
			verdict = cli.ErrAttention
			if o.Refusal.Confirm == task.OverruleUnproven {
				said += " --unproven accepts that."
			} else if o.Refusal.Code == task.CodeHeld {
				said += fmt.Sprintf(" `drover review %s --finish` releases it.", o.Task.ID)
			}
		case step == api.StepMerge:
			said = "Merged" + describe.UncheckedNote(o.Task) + "."
		case step == api.StepReview:
			said = "Reviewed."
		case step == api.StepPullRequest && pull != nil:
			said = pull.URL
		case step == api.StepPullRequest:
			said = "Pushed."
		}
		rows = append(rows, []string{string(o.Task.ID), task.ProjectName(o.Task.Repo), describe.AgentAndModel(o.Task), said + " " + strings.Join(o.Notes, " ")})
	}
	if step == api.StepKeep || step == api.StepDiscard {
		defer cli.Say(c.Stderr, "`drover convoy restore %s` brings discarded tasks back.", id)
	}
	return cmp.Or(c.Print(outcomes, func() { cli.Table(c.Stdout, rows) }), verdict)
}
