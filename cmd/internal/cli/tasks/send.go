package tasks

import (
	"context"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/cmd/internal/cli/describe"
	"drover/convoy/api"
	"drover/convoy/task"
)

func sendCommand(c *cli.Invocation) *cobra.Command {
	var replace, remove int
	var afterTurn bool
	cmd := &cobra.Command{
		Use:   "send TASK [MESSAGE|-]",
		Short: "Send a message into the running turn, or queue it for the next",
		Long: "Send a message, print its receipt and return. It goes into the running turn where the CLI has a channel for that.\n" +
			"Otherwise it is a follow-up: each is sent once, in order, as its own turn, when the turn before is ready.\n" +
			"A settled task is sent its oldest follow-up at once, and for that needs no MESSAGE. `drover show` lists the receipts.",
		Args: cli.Takes(1, 2),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			id := task.ID(args[0])
			text, err := c.ReadArg(cli.ArgOr(args, 1, ""), task.MaxPrompt)
			if err != nil {
				return err
			}
			var t api.Task
			switch {
			case remove != 0:
				t, err = client.RemoveFollowUp(ctx, id, remove)
			case replace != 0:
				t, err = client.EditFollowUp(ctx, id, replace, text)
			case afterTurn || len(args) == 1:
				t, err = client.FollowUp(ctx, id, text)
			default:
				return sendNow(ctx, c, client, id, text)
			}
			if err != nil {
				return err
			}
			return describe.PrintQueued(c, t)
		}),
	}
	cmd.Flags().BoolVar(&afterTurn, "after-turn", false, "queue MESSAGE as a follow-up, and leave the running turn alone")
	cmd.Flags().IntVar(&replace, "replace", 0, "put MESSAGE in place of the waiting follow-up with this number")
	cmd.Flags().IntVar(&remove, "remove", 0, "take back the waiting follow-up with this number")
	cmd.MarkFlagsMutuallyExclusive("after-turn", "replace", "remove")
	cli.TakesText(cmd)
	return c.JSONFlag(cmd)
}

// sendNow sends a message into the running turn if the agent's CLI allows that, and prints the receipt.
func sendNow(ctx context.Context, c *cli.Invocation, client *api.Client, id task.ID, text string) error {
	sent, err := client.Send(ctx, id, text)
	if err != nil {
		return err
	}
	return c.Print(sent, func() {
		cli.Say(c.Stdout, "Message %d is %s. %s", sent.Receipt.Number, sent.Receipt.Status, sent.Receipt.Explain())
	})
}
