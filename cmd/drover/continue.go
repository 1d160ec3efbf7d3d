package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"drover/convoy/api"
	"drover/convoy/task"
)

func (c *cli) continueCommand() *cobra.Command {
	var (
		turn turnFlags
		next api.Continuation
	)
	cmd := &cobra.Command{
		Use:   "continue TASK [flags] [PROMPT|-]",
		Short: "Send a follow-up in the same conversation, and wait for the verdict",
		Long: "Send a follow-up in the same conversation, and wait for the verdict. Options carry over unless given;\n" +
			"an empty --model or --effort returns to the CLI's own setting.\n" +
			"Pending review comments go with it, and with any of those it needs no PROMPT.\n" +
			"Another --agent or --account takes the task over in a new conversation, with the same worktree and a digest\n" +
			"of the history. That needs no PROMPT either.\n" + exitHelp,
		Args: takes(1, 2),
		PreRunE: func(cmd *cobra.Command, args []string) (err error) {
			next.Mode, next.Model, next.Effort, next.TimeoutSeconds = task.Mode(turn.mode), turn.model, turn.effort, turn.timeout.Seconds()
			next.MCP = turn.mcp
			next.DefaultModel = cmd.Flags().Changed("model") && strings.TrimSpace(turn.model) == ""
			next.DefaultEffort = cmd.Flags().Changed("effort") && turn.effort == ""
			next.DefaultAccount = cmd.Flags().Changed("account") && next.Account == ""
			if next.Attach, err = turn.attachments(); err != nil {
				return err
			}
			if err := turn.check(cmd); err != nil {
				return err
			}
			// Only the engine knows whether comments stand in for a blank prompt.
			next.Prompt, err = c.readArg(argOr(args, 1, ""), task.MaxPrompt)
			if err == nil && strings.TrimSpace(next.Prompt) != "" {
				err = task.CheckPrompt(next.Prompt)
			}
			return err
		},
		RunE: withEngine(func(ctx context.Context, client *api.Client, args []string) error {
			t, err := client.Continue(ctx, task.ID(args[0]), next)
			if err != nil {
				return err
			}
			if next.Agent != "" {
				c.showNotice(ctx, client, t)
			}
			c.noteOtherEnvironment(ctx, client, t.ID)
			return c.finishTurn(ctx, client, t, turn.detach)
		}),
	}
	cmd.Flags().StringVar((*string)(&next.Agent), "agent", "", "hand the task to this agent")
	cmd.Flags().StringVar(&next.Account, "account", "", "hand the task to this account; empty is the CLI's own sign-in")
	cmd.Flags().BoolVar(&next.NewConversation, "new-conversation", false, "start a new conversation in the same worktree, with a digest of the old one")
	agyFlags(cmd, func(live *bool, schema *string) { next.Live, next.Schema = live, schema })
	turn.add(cmd)
	return c.jsonFlag(cmd)
}
