package unattended

import (
	"context"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/convoy/api"
)

func autostartCommand(c *cli.Invocation) *cobra.Command {
	return c.JSONFlag(&cobra.Command{
		Use:   "autostart [on|off]",
		Short: "Start the engine at login, with no window, so that schedules fire",
		Args:  cli.Takes(0, 1),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			on, err := cli.ReadSwitch("autostart", args)
			if err != nil {
				return err
			}
			var now api.Autostart
			if on == nil {
				now, err = client.Autostart(ctx)
			} else {
				now, err = client.SetAutostart(ctx, *on)
			}
			if err != nil {
				return err
			}
			return c.Print(now, func() {
				if now.Enabled {
					cli.Say(c.Stdout, "The engine starts at login, through %s.", now.Entry)
				} else {
					cli.Say(c.Stdout, "The engine does not start at login. `drover autostart on` makes it.")
				}
			})
		}),
	})
}
