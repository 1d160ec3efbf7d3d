package setup

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/convoy/api"
)

func editorCommand(c *cli.Invocation) *cobra.Command {
	return c.JSONFlag(&cobra.Command{
		Use:   "editor [PROGRAM]",
		Short: "Show or choose the editor that `drover open` starts",
		Long:  `Show or choose the editor. PROGRAM may have flags, as in "code -n"; an empty one returns to detection.`,
		Args:  cli.Takes(0, 1),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			if len(args) == 1 {
				if err := client.SetEditor(ctx, args[0]); err != nil {
					return err
				}
			}
			editor, err := client.Editor(ctx)
			if err != nil {
				return err
			}
			return c.Print(editor, func() { cli.Say(c.Stdout, "%s", cmp.Or(editor.Detail, editor.Name+" ("+editor.Path+")")) })
		}),
	})
}
