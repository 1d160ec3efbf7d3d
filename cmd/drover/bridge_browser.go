package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"drover/convoy/bridge"
	"drover/convoy/task"
)

func (c *cli) bridgeBrowserCommand(in *toolInput) *cobra.Command {
	open := c.toolForm("browser_open", in, into(&in.URL), &cobra.Command{Use: "open [PATH|URL]", Short: "Open a path on the project's dev server, or a local address", Args: takes(0, 1)})
	open.Flags().StringVar(&in.Project, "project", "", "whose dev server, if the task has several projects")
	click := c.toolForm("browser_click", in, into(&in.Selector), &cobra.Command{Use: "click SELECTOR", Short: "Click what a CSS selector matches", Args: takes(1, 1)})
	fill := c.toolForm("browser_type", in, c.lastAsText(in, &in.Selector), &cobra.Command{Use: "type SELECTOR TEXT", Short: "Fill a field, or choose an option", Args: takes(2, 2)})
	fill.Flags().BoolVar(&in.Submit, "submit", false, "press Enter afterwards")
	read := c.toolForm("browser_read", in, into(&in.Selector), &cobra.Command{Use: "read [SELECTOR]", Short: "Read the page, or a part of it", Args: takes(0, 1)})
	screenshot := c.jsonFlag(&cobra.Command{
		Use: "screenshot [FILE]", Short: "Take a picture for the evidence; FILE gets a copy", Args: takes(0, 1),
		RunE: withBridge(func(ctx context.Context, client bridge.Client, args []string) error {
			in.Base64 = len(args) > 0
			shot, err := callTool[struct {
				task.PageSeen
				Evidence int    `json:"evidence"`
				PNG      []byte `json:"png,omitempty"`
			}](ctx, client, "browser_screenshot", in)
			if err == nil && in.Base64 {
				err = os.WriteFile(args[0], shot.PNG, 0o600)
			}
			if err != nil {
				return err
			}
			shot.PNG = nil
			return c.printJSON(shot)
		}),
	})
	screenshot.Flags().BoolVar(&in.FullPage, "full-page", false, "the whole page, not only the window")
	screenshot.Flags().IntVar(&in.Width, "width", 0, "the window's width in pixels (1280)")
	return family("browser", "Open, click, type, read and screenshot local pages", open, click, fill, read, screenshot)
}
