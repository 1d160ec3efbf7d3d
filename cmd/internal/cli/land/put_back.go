package land

import (
	"context"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/cmd/internal/cli/describe"
	"drover/convoy/api"
	"drover/convoy/task"
)

func putBackCommand(c *cli.Invocation) *cobra.Command {
	var request api.PutBack
	cmd := &cobra.Command{
		Use:   "put-back TASK",
		Short: "Undo what a task's agent did to your own checkout and stash",
		Long: "Undo what a task's agent did to your own checkout and stash, from the copy that was saved before its turn.\n" +
			"What you have done since is kept, and so is a copy of each file that is replaced.",
		Args: cli.Takes(1, 1),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			result, err := client.PutBack(ctx, task.ID(args[0]), request)
			if err != nil {
				return err
			}
			return c.Print(result, func() {
				for _, note := range result.Notes {
					cli.Say(c.Stdout, "%s", note)
				}
				describe.PrintOutcome(c.Stdout, result.Task)
			})
		}),
	}
	cmd.Flags().BoolVar(&request.Leave, "leave", false, "leave your checkout and stash as they are now, and let the task go on")
	return c.JSONFlag(cmd)
}
