package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"drover/convoy/api"
	"drover/convoy/task"
)

func (c *cli) openCommand() *cobra.Command {
	var in string
	var line int
	cmd := &cobra.Command{
		Use:   "open TASK [PATH]",
		Short: "Open a task's worktree, or a file of it, in your editor, terminal or file manager",
		Args:  takes(1, 2),
		RunE: withEngine(func(ctx context.Context, client *api.Client, args []string) error {
			opened, err := client.Open(ctx, task.ID(args[0]), api.Open{In: api.Application(in), Path: argOr(args, 1, ""), Line: line})
			if err != nil {
				return err
			}
			return c.print(opened, func() { say(c.stdout, "Opened %s in %s.", opened.Path, opened.Program) })
		}),
	}
	cmd.Flags().StringVar(&in, "in", string(api.InEditor), "editor, terminal or files")
	cmd.Flags().IntVar(&line, "line", 0, "the line of PATH for the editor to show")
	return c.jsonFlag(cmd)
}

func (c *cli) editorCommand() *cobra.Command {
	return c.jsonFlag(&cobra.Command{
		Use:   "editor [PROGRAM]",
		Short: "Show or choose the editor that `drover open` starts",
		Long:  `Show or choose the editor. PROGRAM may have flags, as in "code -n"; an empty one returns to detection.`,
		Args:  takes(0, 1),
		RunE: withEngine(func(ctx context.Context, client *api.Client, args []string) error {
			if len(args) == 1 {
				if err := client.SetEditor(ctx, args[0]); err != nil {
					return err
				}
			}
			editor, err := client.Editor(ctx)
			if err != nil {
				return err
			}
			return c.print(editor, func() { say(c.stdout, "%s", cmp.Or(editor.Detail, editor.Name+" ("+editor.Path+")")) })
		}),
	})
}
