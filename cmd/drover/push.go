package main

import (
	"context"

	"github.com/spf13/cobra"

	"drover/convoy/api"
	"drover/convoy/task"
)

func (c *cli) pushing(cmd *cobra.Command, push *api.Push) *cobra.Command {
	cmd.Args = takes(1, 1)
	cmd.RunE = withEngine(func(ctx context.Context, client *api.Client, args []string) error {
		stop := c.reportRechecks(ctx, client, task.ID(args[0]))
		published, err := client.Push(ctx, task.ID(args[0]), *push)
		stop()
		if err != nil {
			return withNextCommand(err, args[0], api.UpdateFromBase{})
		}
		c.printNotes(published.Notes)
		return c.print(published, func() {
			say(c.stdout, "Pushed %.10s to %s/%s%s.", published.Pushed.Commit, published.Pushed.Remote, published.Pushed.Branch, uncheckedNote(published.Task))
			if published.ComparePage != "" {
				say(c.stdout, "%s", published.ComparePage)
			} else if pull := published.PullRequest; pull != nil {
				say(c.stdout, "%s: %s", pull.Name(), pull.URL)
			}
		})
	})
	confirmFlags(cmd, &push.Unproven, &push.AllowMarkers, &push.Reviewed, &push.Accept)
	cmd.Flags().BoolVar(&push.Squash, "squash", false, "push one commit in place of those that have not been pushed")
	cmd.Flags().StringVar(&push.Remote, "remote", "", "the remote (the one that Git would push the target to)")
	cmd.Flags().StringVarP(&push.Message, "message", "m", "", "the message for uncommitted work (the task's title)")
	return c.jsonFlag(cmd)
}

func (c *cli) pushCommand() *cobra.Command {
	return c.pushing(&cobra.Command{Use: "push TASK", Short: "Commit a task's work on its branch and push that, never by force"}, &api.Push{})
}
