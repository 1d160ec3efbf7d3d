package helper

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/convoy/bridge"
	"drover/convoy/task"
)

func bridgeBrowserCommand(c *cli.Invocation, in *toolInput) *cobra.Command {
	open := callsTool(c, "browser_open", in, argsInto(&in.URL), &cobra.Command{Use: "open [PATH|URL]", Short: "Open a path on the project's dev server, or a local address", Args: cli.Takes(0, 1)})
	open.Flags().StringVar(&in.Project, "project", "", "whose dev server, if the task has several projects")
	click := callsTool(c, "browser_click", in, argsInto(&in.Selector), &cobra.Command{Use: "click SELECTOR", Short: "Click what a CSS selector matches", Args: cli.Takes(1, 1)})
	fill := callsTool(c, "browser_type", in, lastAsText(c, in, &in.Selector), &cobra.Command{Use: "type SELECTOR TEXT", Short: "Fill a field, or choose an option", Args: cli.Takes(2, 2)})
	fill.Flags().BoolVar(&in.Submit, "submit", false, "press Enter afterwards")
	read := callsTool(c, "browser_read", in, argsInto(&in.Selector), &cobra.Command{Use: "read [SELECTOR]", Short: "Read the page, or a part of it", Args: cli.Takes(0, 1)})
	screenshot := c.JSONFlag(&cobra.Command{
		Use: "screenshot [FILE]", Short: "Take a picture for the evidence; FILE gets a copy", Args: cli.Takes(0, 1),
		RunE: withBridge(func(ctx context.Context, client bridge.Client, args []string) error {
			in.Base64 = len(args) > 0
			shot, err := callTool[struct {
				task.PageSeen
				Evidence int    `json:"evidence"`
				PNG      []byte `json:"png,omitempty"`
			}](ctx, client, "browser_screenshot", in)
			if err != nil {
				return err
			}
			if in.Base64 {
				err = os.WriteFile(args[0], shot.PNG, 0o600)
				if err != nil {
					return err
				}
			}
			shot.PNG = nil
			return c.PrintJSON(shot)
		}),
	})
	screenshot.Flags().BoolVar(&in.FullPage, "full-page", false, "the whole page, not only the window")
	screenshot.Flags().IntVar(&in.Width, "width", 0, "the window's width in pixels (1280)")
	return cli.Family("browser", "Open, click, type, read and screenshot local pages", open, click, fill, read, screenshot)
}
