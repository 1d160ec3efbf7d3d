package main

import (
	"context"

	"github.com/spf13/cobra"

	"drover/convoy/api"
	"drover/convoy/task"
)

func (c *cli) sendCommand() *cobra.Command {
	var replace, remove int
	var afterTurn bool
	cmd := &cobra.Command{
		Use:   "send TASK [MESSAGE|-]",
		Short: "Send a message into the running turn, or queue it for the next",
		Long: "Send a message, print its receipt and return. It goes into the running turn where the CLI has a channel for that.\n" +
			"Otherwise it is a follow-up: each is sent once, in order, as its own turn, when the turn before is ready.\n" +
			"A settled task is sent its oldest follow-up at once, and for that needs no MESSAGE. `drover show` lists the receipts.",
		Args: takes(1, 2),
		RunE: withEngine(func(ctx context.Context, client *api.Client, args []string) error {
			id := task.ID(args[0])
			text, err := c.readArg(argOr(args, 1, ""), task.MaxPrompt)
			switch {
			case err != nil:
				return err
			case remove != 0:
				return c.printQueued(client.RemoveFollowUp(ctx, id, remove))
			case replace != 0:
				return c.printQueued(client.EditFollowUp(ctx, id, replace, text))
			case afterTurn || len(args) == 1:
				return c.printQueued(client.FollowUp(ctx, id, text))
			}
			sent, err := client.Send(ctx, id, text)
			if err != nil {
				return err
			}
			return c.print(sent, func() {
				say(c.stdout, "Message %d is %s. %s", sent.Receipt.Number, sent.Receipt.Status, sent.Receipt.Explain())
			})
		}),
	}
	cmd.Flags().BoolVar(&afterTurn, "after-turn", false, "queue MESSAGE as a follow-up, and leave the running turn alone")
	cmd.Flags().IntVar(&replace, "replace", 0, "put MESSAGE in place of the waiting follow-up with this number")
	cmd.Flags().IntVar(&remove, "remove", 0, "take back the waiting follow-up with this number")
	cmd.MarkFlagsMutuallyExclusive("after-turn", "replace", "remove")
	return c.jsonFlag(cmd)
}
