package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"drover/convoy/api"
	"drover/convoy/task"
)

// withEngine runs a command's work with a client, starting the engine if need be.
func withEngine(work func(ctx context.Context, client *api.Client, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		client, err := connect(cmd.Context())
		if err != nil {
			return err
		}
		defer client.Close()
		return work(cmd.Context(), client, args)
	}
}

func connect(ctx context.Context) (*api.Client, error) {
	home, err := api.DefaultHome()
	if err != nil {
		return nil, err
	}
	return connectTo(ctx, home)
}

func connectTo(ctx context.Context, home api.Home) (*api.Client, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	client, err := api.Connect(ctx, home, self)
	if err == nil {
		client.SendEnvironment(os.Environ())
	}
	return client, err
}

// surviving runs a wait once more if the engine dies during it: the next engine
// settles the task.
func surviving(ctx context.Context, client *api.Client, id task.ID, wait func(*api.Client) error) error {
	err := wait(client)
	if errors.Is(err, api.ErrDisconnected) {
		if client, err = connect(ctx); err == nil {
			defer client.Close()
			err = wait(client)
		}
	}
	if err != nil && ctx.Err() != nil {
		return fmt.Errorf("no longer waiting, but task %[1]s goes on; `drover wait %[1]s` waits again, and `drover stop %[1]s` ends it", id)
	}
	return err
}
