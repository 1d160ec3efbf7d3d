package land

import (
	"context"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/cmd/internal/cli/describe"
	"drover/convoy/api"
	"drover/convoy/task"
)

func digestCommand(c *cli.Invocation) *cobra.Command {
	var project string
	cmd := &cobra.Command{
		Use:   "digest",
		Short: "Show every open task on one page: what needs you, and what is ready to land",
		Args:  cli.Takes(0, 0),
	}
	cmd.RunE = cli.WithEngine(func(ctx context.Context, client *api.Client, _ []string) error {
		id, err := chosenProject(ctx, cmd, client, project)
		if err != nil {
			return err
		}
		digest, err := client.Digest(ctx, id)
		if err != nil {
			return err
		}
		return c.Print(digest, func() { describe.PrintDigest(c.Stdout, digest, id) })
	})
	cmd.Flags().StringVar(&project, "project", "", "only this project, by its name or its folder")
	takeIn := api.SetInclusion{Inclusion: task.Included}
	takeInCommand := inclusionCommand(c, "take-in", "Take in tasks that were left out or have no checks, or the winner of a race", "Took in", &takeIn)
	takeInCommand.Flags().StringSliceVar(&takeIn.Accept, "accept", nil, "the `ids` from the digest: of weakened checks that you have looked at, or of likely secrets that are none")
	leaveOut := api.SetInclusion{Inclusion: task.Excluded}
	cmd.AddCommand(inclusionCommand(c, "leave-out", "Keep tasks out of the rehearsal, and of `drover merge --all`", "Left out", &leaveOut), takeInCommand)
	return c.JSONFlag(cmd)
}

// chosenProject reads --project. An empty value, as from a variable that is not set, must not come to mean every project.
func chosenProject(ctx context.Context, cmd *cobra.Command, client *api.Client, name string) (task.ProjectID, error) {
	if !cmd.Flags().Changed("project") {
		return "", nil
	}
	if name == "" {
		return "", task.Refuse(task.CodeInvalid, "--project is empty; give a project's name or folder, or leave the flag out.")
	}
	project, err := cli.FindProject(ctx, client, name)
	return project.ID, err
}

func inclusionCommand(c *cli.Invocation, name, short, done string, request *api.SetInclusion) *cobra.Command {
	cmd := &cobra.Command{
		Use:   name + " TASK...",
		Short: short,
		Args:  cli.Takes(1, -1),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			request.Tasks = cli.TaskIDs(args)
			tasks, err := client.SetInclusion(ctx, *request)
			if err != nil {
				return err
			}
			return c.Print(tasks, func() {
				for _, t := range tasks {
					cli.Say(c.Stdout, "%s %s: %s", done, t.ID, task.OneLine(t.Title, 72))
					if len(t.Held) > 0 && request.Inclusion == task.Included {
						cli.Say(c.Stderr, "It is still held until you have looked. `drover digest` says at what.")
					}
				}
			})
		}),
	}
	cli.CompleteTasks(cmd, task.State.Settled)
	return c.JSONFlag(cmd)
}
