package unattended

import (
	"context"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/convoy/api"
	"drover/convoy/task"
)

func groupCommand(c *cli.Invocation) *cobra.Command {
	list := c.JSONFlag(&cobra.Command{
		Use: "list", Short: "List the groups, with their repositories", Args: cli.Takes(0, 0),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, _ []string) error {
			groups, err := client.ProjectGroups(ctx)
			if err != nil {
				return err
			}
			return c.Print(groups, func() {
				if len(groups) == 0 {
					cli.Say(c.Stderr, "There is no group yet. `drover group save NAME DIR...` makes one.")
				}
				printGroups(c, groups...)
			})
		}),
	})
	remove := &cobra.Command{
		Use: "remove NAME", Short: "Forget a group; its projects stay", Args: cli.Takes(1, 1),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			return client.RemoveProjectGroup(ctx, args[0])
		}),
	}
	cmd := cli.Family("group", "Save lists of repositories, for `drover run --group`", list)
	cmd.AddCommand(cli.CompleteNames(cli.GroupNames, groupSaveCommand(c), remove)...)
	return cmd
}

func groupSaveCommand(c *cli.Invocation) *cobra.Command {
	var under []string
	cmd := &cobra.Command{
		Use: "save NAME [DIR...]", Short: "Save a group, in place of any of that name", Args: cli.Takes(1, -1),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			repos, err := cli.CollectRepositories(ctx, client, args[1:], under, nil)
			if err != nil {
				return err
			}
			group, err := client.SaveProjectGroup(ctx, task.ProjectGroup{Name: args[0], Repos: repos})
			if err != nil {
				return err
			}
			return c.Print(group, func() { printGroups(c, group) })
		}),
	}
	cmd.Flags().StringArrayVar(&under, "under", nil, "add every repository that is under this folder now")
	return c.JSONFlag(cmd)
}

func printGroups(c *cli.Invocation, groups ...task.ProjectGroup) {
	for _, group := range groups {
		cli.Say(c.Stdout, "%s", group.Name)
		for _, repo := range group.Repos {
			cli.Say(c.Stdout, "  %s", repo)
		}
	}
}
