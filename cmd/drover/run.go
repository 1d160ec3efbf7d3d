package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"drover/convoy/api"
)

func (c *cli) runCommand() *cobra.Command {
	var (
		turn    turnFlags
		request api.NewTask
		to      reach
	)
	cmd := &cobra.Command{
		Use:   "run --agent ID [flags] PROMPT|-",
		Short: "Give an agent a task in a new worktree, and wait for the verdict",
		Long: "Give an agent a task in a new worktree, and wait for the verdict. A PROMPT of - is read from stdin.\n" +
			"Several --repo or --agent flags make a convoy: its prompt may hold {{project}}, {{base}} and {{agent}},\n" +
			"--json prints an array, and the worst verdict counts.\n" + exitHelp,
		Args: takes(1, 1),
		PreRunE: func(cmd *cobra.Command, args []string) (err error) {
			if err := turn.check(cmd); err != nil {
				return err
			}
			turn.overlay(cmd, &request.Options)
			if request.Prompt, err = c.readPrompt(args[0]); err != nil {
				return err
			}
			if request.Attach, err = turn.attachments(); err != nil {
				return err
			}
			return to.apply(&request)
		},
		RunE: withEngine(func(ctx context.Context, client *api.Client, _ []string) error {
			if to.isConvoy() || to.preflight {
				return c.runConvoy(ctx, client, &to, request, turn.detach)
			}
			request.Options = to.options(request.Options)[0]
			t, err := client.CreateTask(ctx, request)
			if err != nil {
				return err
			}
			c.showNotice(ctx, client, t)
			base, _ := client.Base(ctx, t.Project, t.Base)
			if base.Note != "" {
				say(c.stderr, "Note: the task starts from %.7s, and %s", base.Commit, base.Note)
			}
			if base.UnusedSettings != "" {
				say(c.stderr, "Note: %s", base.UnusedSettings)
			}
			return c.finishTurn(ctx, client, t, turn.detach)
		}),
	}
	flags := cmd.Flags()
	to.add(cmd)
	flags.StringVar(&request.Base, "base", "", "the branch or commit to start from (the project's default, or HEAD)")
	flags.StringVar(&request.Account, "account", "", "a named account (the CLI's own sign-in)")
	checkFlags(cmd, &request)
	queueFlags(cmd, &request)
	flags.BoolVar(&request.Plan, "plan", false, "have the agent plan first, and hold the plan for drover plan approve")
	agyFlags(cmd, func(live *bool, schema *string) {
		request.Live, request.Schema = *cmp.Or(live, new(false)), *cmp.Or(schema, new(""))
	})
	turn.add(cmd)
	return c.jsonFlag(cmd)
}
