package main

import (
	"context"

	"github.com/spf13/cobra"

	"drover/convoy/api"
	"drover/convoy/bridge"
	"drover/convoy/task"
)

func (c *cli) messageCommand() *cobra.Command {
	list := c.jsonFlag(&cobra.Command{
		Use: "list TASK", Short: "List the messages to and from a task", Args: takes(1, 1),
		RunE: withEngine(func(ctx context.Context, client *api.Client, args []string) error {
			messages, err := client.Messages(ctx, task.ID(args[0]))
			if err != nil {
				return err
			}
			return c.print(messages, func() { c.printMessages(messages, "This task has no messages.") })
		}),
	})
	add := c.jsonFlag(&cobra.Command{
		Use: "add TASK TEXT|-", Short: "Leave a message in a task's inbox, without starting or interrupting a turn", Args: takes(2, 2),
		RunE: withEngine(func(ctx context.Context, client *api.Client, args []string) error {
			text, err := c.readArg(args[1], bridge.MaxRequest)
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
			return c.print(m, func() { say(c.stdout, "Message %d waits in the inbox of task %s.", m.ID, m.To) })
		}),
	})
	ack := c.jsonFlag(&cobra.Command{
		Use: "ack TASK [ID...]", Short: "Acknowledge a task's messages to you: the given ones, or all", Args: takes(1, -1),
		RunE: withEngine(func(ctx context.Context, client *api.Client, args []string) error {
			ids, err := messageIDs(args[1:])
			if err != nil {
				return err
			}
			messages, err := client.Acknowledge(ctx, task.ID(args[0]), ids...)
			if err != nil {
				return err
			}
			return c.print(messages, func() { c.printMessages(messages, "No message was waiting for you.") })
		}),
	})
	return family("message", "Read and leave messages; `drover send` steers or continues instead", list, add, ack)
}

func (c *cli) printMessages(messages []task.Message, none string) {
	if len(messages) == 0 {
		say(c.stderr, "%s", none)
	}
	for _, m := range messages {
		state := "acknowledged"
		if m.Acknowledged.IsZero() {
			state = "not acknowledged"
		}
		say(c.stdout, "%d  %s to %s · %s · %s\n%s", m.ID, m.From, m.To, m.Sent.Local().Format("2 Jan 15:04"), state, quotedBlock(m.Text))
	}
}
