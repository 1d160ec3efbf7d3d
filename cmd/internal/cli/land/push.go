package land

import (
	"context"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/cmd/internal/cli/describe"
	"drover/cmd/internal/cli/turns"
	"drover/convoy/api"
	"drover/convoy/task"
)

func pushes(c *cli.Invocation, cmd *cobra.Command, push *api.Push) *cobra.Command {
	cmd.Args = cli.Takes(1, 1)
	cmd.RunE = cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
		stop := turns.ReportRechecks(ctx, c, client, task.ID(args[0]))
		published, err := client.Push(ctx, task.ID(args[0]), *push)
		stop()
		if err != nil {
			return withNextCommandAfterPush(err, args[0], *push)
		}
		c.PrintNotes(published.Notes)
		return c.Print(published, func() {
			cli.Say(c.Stdout, "Pushed %.10s to %s/%s%s.", published.Pushed.Commit, published.Pushed.Remote, published.Pushed.Branch, describe.UncheckedNote(published.Task))
			if published.ComparePage != "" {
				cli.Say(c.Stdout, "%s", published.ComparePage)
			} else if pull := published.PullRequest; pull != nil {
				cli.Say(c.Stdout, "%s: %s", pull.Name(), pull.URL)
			}
		})
	})
	confirmFlags(cmd, &push.Unproven, &push.AllowMarkers, &push.Reviewed, &push.Accept)
	cmd.Flags().BoolVar(&push.Squash, "squash", false, "push one commit in place of those that have not been pushed")
	cmd.Flags().StringVar(&push.Remote, "remote", "", "the remote (the one that Git would push the target to)")
	cmd.Flags().StringVarP(&push.Message, "message", "m", "", "the message for uncommitted work (the task's title)")
	return c.JSONFlag(cmd)
}

func pushCommand(c *cli.Invocation) *cobra.Command {
	cmd := pushes(c, &cobra.Command{Use: "push TASK", Short: "Commit a task's work on its branch and push that, never by force"}, &api.Push{})
	cli.PerProject(cmd)
	return cmd
}
