package tasks

import (
	"context"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/convoy/api"
	"drover/convoy/task"
)

func openCommand(c *cli.Invocation) *cobra.Command {
	var in string
	var line int
	cmd := &cobra.Command{
		Use:   "open TASK [PATH]",
		Short: "Open a task's worktree, or a file of it, in your editor, terminal or file manager",
		Args:  cli.Takes(1, 2),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			opened, err := client.Open(ctx, task.ID(args[0]), api.Open{In: api.Application(in), Path: cli.ArgOr(args, 1, ""), Line: line})
			if err != nil {
				return err
			}
			return c.Print(opened, func() { cli.Say(c.Stdout, "Opened %s in %s.", opened.Path, opened.Program) })
		}),
	}
	cmd.Flags().StringVar(&in, "in", string(api.InEditor), "editor, terminal or files")
	cmd.Flags().IntVar(&line, "line", 0, "the line of PATH for the editor to show")
	cli.PerProject(cmd)
	return c.JSONFlag(cmd)
}
