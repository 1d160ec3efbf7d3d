package local

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/convoy"
	"drover/convoy/api"
	"drover/convoy/server"
)

func quitCommand(c *cli.Invocation) *cobra.Command {
	return &cobra.Command{
		Use:   "quit",
		Short: "Stop every running agent, keeping its work, and end the engine",
		Args:  cli.Takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx := cmd.Context()
			home, err := api.DefaultHome()
			if err != nil {
				return err
			}
			client, err := api.Attach(ctx, home)
			if errors.Is(err, api.ErrNoEngine) && convoy.MayHaveLeftovers(home) {
				return quitAfterCrash(home)
			}
			if errors.Is(err, api.ErrNoEngine) {
				cli.Say(c.Stderr, "No engine is running.")
				return nil
			}
			if err != nil {
				return err
			}
			defer client.Close()
			if status, err := client.Status(ctx); err == nil && status.Schedules > 0 {
				cli.Say(c.Stderr, "No schedule fires until Drover is started again.")
			}
			if err := client.Quit(ctx, api.Quit{}); err != nil && !errors.Is(err, api.ErrDisconnected) {
				return err
			}
			return client.AwaitExit(ctx, home)
		},
	}
}

// quitAfterCrash stops the agents and commands that have outlived their engine.
func quitAfterCrash(home api.Home) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	logTo(home)
	return server.Quit(convoy.Config{Home: home, Env: os.Environ(), Self: self})
}
