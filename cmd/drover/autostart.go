package main

import (
	"context"

	"github.com/spf13/cobra"

	"drover/convoy/api"
)

func (c *cli) autostartCommand() *cobra.Command {
	return c.jsonFlag(&cobra.Command{
		Use:   "autostart [on|off]",
		Short: "Start the engine at login, with no window, so that schedules fire",
		Args:  takes(0, 1),
		RunE: withEngine(func(ctx context.Context, client *api.Client, args []string) error {
			on, err := readSwitch("autostart", args)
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
			return c.print(now, func() {
				if now.Enabled {
					say(c.stdout, "The engine starts at login, through %s.", now.Entry)
				} else {
					say(c.stdout, "The engine does not start at login. `drover autostart on` makes it.")
				}
			})
		}),
	})
}
