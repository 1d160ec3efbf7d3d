package tasks

import (
	"context"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/convoy/api"
	"drover/convoy/task"
)

func messageCommand(c *cli.Invocation) *cobra.Command {
	list := c.JSONFlag(&cobra.Command{
		Use: "list TASK", Short: "List the messages to and from a task", Args: cli.Takes(1, 1),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			messages, err := client.Messages(ctx, task.ID(args[0]))
			if err != nil {
				return err
			}
			return c.Print(messages, func() { printMessages(c, messages, "This task has no messages.") })
		}),
	})
	add := c.JSONFlag(&cobra.Command{
		Use: "add TASK TEXT|-", Short: "Leave a message in a task's inbox, without starting or interrupting a turn", Args: cli.Takes(2, 2),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			text, err := c.ReadArg(args[1], task.MaxPrompt)
			if err != nil {
				return err
			}
			// Here too, because JSON would hide bytes that are not text.
			if text, err = task.CleanNote("message", text); err != nil {
				return err
			}
			m, err := client.PostMessage(ctx, task.ID(args[0]), text)
			if err != nil {
				return err
			}
			return c.Print(m, func() { cli.Say(c.Stdout, "Message %d waits in the inbox of task %s.", m.ID, m.To) })
		}),
	})
	ack := c.JSONFlag(&cobra.Command{
		Use: "ack TASK [ID...]", Short: "Acknowledge a task's messages to you: the given ones, or all", Args: cli.Takes(1, -1),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			ids, err := cli.MessageIDs(args[1:])
			if err != nil {
				return err
			}
			messages, err := client.Acknowledge(ctx, task.ID(args[0]), ids...)
			if err != nil {
				return err
			}
			return c.Print(messages, func() { printMessages(c, messages, "No message was waiting for you.") })
		}),
	})
	return cli.Family("message", "Read and leave messages; `drover send` steers or continues instead", list, add, ack)
}

func printMessages(c *cli.Invocation, messages []task.Message, none string) {
	if len(messages) == 0 {
		cli.Say(c.Stderr, "%s", none)
	}
	for _, m := range messages {
		state := "acknowledged"
		if m.Acknowledged.IsZero() {
			state = "not acknowledged"
		}
		cli.Say(c.Stdout, "%d  %s to %s · %s · %s\n%s", m.ID, m.From, m.To, m.Sent.Local().Format("2 Jan 15:04"), state, cli.QuotedBlock(m.Text))
	}
}
