package local

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/convoy/api"
	"drover/convoy/server"
	"drover/convoy/task"
)

func recoverCommand(c *cli.Invocation) *cobra.Command {
	return c.JSONFlag(&cobra.Command{
		Use:   "recover",
		Short: "Go back to the backup of a damaged database, keeping the damaged file",
		Args:  cli.Takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			home, err := api.DefaultHome()
			if err != nil {
				return err
			}
			err = endDamagedEngine(cmd.Context(), home)
			if err != nil {
				return err
			}
			recovery, err := server.Recover(home)
			if err != nil {
				return err
			}
			return c.Print(recovery, func() {
				cli.Say(c.Stdout, "Drover has gone back to %s, with its queue paused. Newer tasks are not listed, but their branches and worktrees stay.", recovery.Backup.Format(time.DateTime))
				if recovery.Kept != "" {
					cli.Say(c.Stderr, "The damaged file is now %s.", recovery.Kept)
				}
			})
		},
	})
}

func endDamagedEngine(ctx context.Context, home api.Home) error {
	client, err := api.Attach(ctx, home)
	if errors.Is(err, api.ErrNoEngine) {
		return nil
	}
	if err != nil {
		return err
	}
	defer client.Close()
	status, err := client.Status(ctx)
	if err != nil {
		return err
	}
	if !status.Damaged {
		return task.Refuse(task.CodeWrongState, "The running engine has met no damage. To have the whole database read, run `drover quit` and then this again.")
	}
	// The store cannot record a stop, so an engine that reports an error has still been told to go.
	_ = client.Quit(ctx, api.Quit{})
	return client.AwaitExit(ctx, home)
}
