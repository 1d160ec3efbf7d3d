package tasks

import (
	"context"
	"slices"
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
		Use:   "continue TASK... [flags] [PROMPT|-]",
		Short: "Send a follow-up in the same conversation, and wait for the verdict",
		Long: "Send a follow-up in the same conversation, and wait for the verdict. Options carry over unless given;\n" +
			"an empty --model or --effort returns to the CLI's own setting.\n" +
			"Pending review comments go with it, and with any of those it needs no PROMPT.\n" +
			"Another --agent or --account takes the task over in a new conversation, with the same worktree and a digest\n" +
			"of the history. That needs no PROMPT either.\n" + cli.ExitHelp + "\n" + cli.SeveralHelp,
		Args: func(cmd *cobra.Command, args []string) error {
			// The words of a prompt that lacks its quotes must not be taken for tasks.
			if len(args) > 2 && !slices.ContainsFunc(args[1:len(args)-1], isWord) {
				return nil
			}
			return cli.Takes(1, 2)(cmd, args)
		},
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
			next.Prompt, err = c.ReadArg(cli.ArgOr(args, max(1, len(args)-1), ""), task.MaxPrompt)
			if err == nil && strings.TrimSpace(next.Prompt) != "" {
				err = task.CheckPrompt(next.Prompt)
			}
			return err
		},
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			names := args[:max(1, len(args)-1)]
			if endsWithTask(ctx, client, args) {
				names = args
				next.Prompt = ""
			}
			attach, _, err := turns.OfferAbsentFiles(ctx, c, client, api.NewTask{After: task.ID(args[0]), Prompt: next.Prompt, Attach: next.Attach})
			if err != nil {
				return err
			}
			next.Attach = append(next.Attach, attach...)
			return turns.StartEach(ctx, c, client, names, turn.Detach, func(id task.ID) (api.Task, error) {
				t, err := client.Continue(ctx, id, next)
				if err != nil {
					return t, err
				}
				if next.Agent != "" {
					turns.ShowNotice(ctx, c, client, t)
				}
				turns.NoteOtherEnvironment(ctx, c, client, t.ID)
				return t, nil
			})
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

// idLength is that of a whole id.
const idLength = 8

// isWord is false for a whole id, and for a prefix of four characters or more that has a digit.
func isWord(arg string) bool {
	id, _, _ := strings.Cut(strings.ToLower(arg), "@")
	hex := strings.Trim(id, "0123456789abcdef") == ""
	return !hex || len(id) < 4 || len(id) > idLength || len(id) < idLength && !strings.ContainsAny(id, "0123456789")
}

// endsWithTask reports whether the last argument is the whole id of one more task, and so no prompt.
func endsWithTask(ctx context.Context, client *api.Client, args []string) bool {
	last := args[len(args)-1]
	if len(args) == 1 || len(last) != idLength || isWord(last) {
		return false
	}
	_, err := client.Task(ctx, task.ID(last))
	return err == nil
}
