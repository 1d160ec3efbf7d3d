package tasks

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/cmd/internal/cli/turns"
	"drover/convoy/api"
	"drover/convoy/task"
)

func continueCommand(c *cli.Invocation) *cobra.Command {
	var (
		turn turns.Flags
		next api.Continuation
		agy  agyFlags
	)
	cmd := &cobra.Command{
		Use:   "continue TASK [flags] [PROMPT|-]",
		Short: "Send a follow-up in the same conversation, and wait for the verdict",
		Long: "Send a follow-up in the same conversation, and wait for the verdict. Options carry over unless given;\n" +
			"an empty --model or --effort returns to the CLI's own setting.\n" +
			"Pending review comments go with it, and with any of those it needs no PROMPT.\n" +
			"Another --agent or --account takes the task over in a new conversation, with the same worktree and a digest\n" +
			"of the history. That needs no PROMPT either.\n" + cli.ExitHelp,
		Args: cli.Takes(1, 2),
		PreRunE: func(cmd *cobra.Command, args []string) (err error) {
			schema, err := readSchema(agy.schemaFile)
			if err != nil {
				return err
			}
			cli.SetIfGiven(cmd, "schema", &next.Schema, &schema)
			cli.SetIfGiven(cmd, "live", &next.Live, &agy.live)
			next.Mode = task.Mode(turn.Mode)
			next.Model = turn.Model
			next.Effort = turn.Effort
			next.TimeoutSeconds = turn.Timeout.Seconds()
			next.MCP = turn.Mcp
			next.DefaultModel = cmd.Flags().Changed("model") && strings.TrimSpace(turn.Model) == ""
			next.DefaultEffort = cmd.Flags().Changed("effort") && turn.Effort == ""
			next.DefaultAccount = cmd.Flags().Changed("account") && next.Account == ""
			if next.Attach, err = turn.Attachments(); err != nil {
				return err
			}
			if err := turn.Check(cmd); err != nil {
				return err
			}
			// Only the engine knows whether comments stand in for a blank prompt.
			next.Prompt, err = c.ReadArg(cli.ArgOr(args, 1, ""), task.MaxPrompt)
			if err == nil && strings.TrimSpace(next.Prompt) != "" {
				err = task.CheckPrompt(next.Prompt)
			}
			return err
		},
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			attach, _, err := turns.OfferAbsentFiles(ctx, c, client, api.NewTask{After: task.ID(args[0]), Prompt: next.Prompt, Attach: next.Attach})
			if err != nil {
				return err
			}
			next.Attach = append(next.Attach, attach...)
			t, err := client.Continue(ctx, task.ID(args[0]), next)
			if err != nil {
				return err
			}
			if next.Agent != "" {
				turns.ShowNotice(ctx, c, client, t)
			}
			turns.NoteOtherEnvironment(ctx, c, client, t.ID)
			return turns.Finish(ctx, c, client, t, turn.Detach)
		}),
	}
	cmd.Flags().StringVar((*string)(&next.Agent), "agent", "", "hand the task to this agent")
	cmd.Flags().StringVar(&next.Account, "account", "", "hand the task to this account; empty is the CLI's own sign-in")
	cmd.Flags().BoolVar(&next.NewConversation, "new-conversation", false, "start a new conversation in the same worktree, with a digest of the old one")
	agy.add(cmd)
	turn.Add(cmd)
	cli.TakesText(cmd)
	return c.JSONFlag(cmd)
}
