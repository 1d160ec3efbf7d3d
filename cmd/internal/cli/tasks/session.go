package tasks

import (
	"context"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/convoy/api"
	"drover/convoy/task"
)

func sessionCommand(c *cli.Invocation) *cobra.Command {
	var end bool
	cmd := &cobra.Command{
		Use:   "session TASK",
		Short: "Print the screen of a task's live Antigravity session, or end it (Alpha)",
		Long:  "Print the screen of a task's live Antigravity session, or end it (Alpha). `drover terminal` attaches to it.",
		Args:  cli.Takes(1, 1),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			id := task.ID(args[0])
			if end {
				if err := client.EndSession(ctx, id); err != nil {
					return err
				}
			}
			s, err := client.Session(ctx, id)
			if err != nil {
				return err
			}
			return c.Print(s, func() {
				if s.Screen != "" {
					cli.Say(c.Stdout, "%s", s.Screen)
				}
				if !s.Running {
					cli.Say(c.Stderr, "No live session is running; a turn with --live starts one.")
				}
			})
		}),
	}
	cmd.Flags().BoolVar(&end, "end", false, "end the session; the conversation is kept")
	return c.JSONFlag(cmd)
}
