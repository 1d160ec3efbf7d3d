package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"drover/convoy/api"
	"drover/convoy/task"
)

// WithEngine runs a command's work with a client, starting the engine if need be.
func WithEngine(work func(ctx context.Context, client *api.Client, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		return withNewClient(ctx, func(client *api.Client) error { return work(ctx, client, args) })
	}
}

// Connect is [ConnectTo] for the default data folder.
func Connect(ctx context.Context) (*api.Client, error) {
	home, err := api.DefaultHome()
	if err != nil {
		return nil, err
	}
	return ConnectTo(ctx, home)
}

// ConnectTo returns a client of a data folder's engine, which it starts if need be.
// Tasks that the client starts get this process's environment.
func ConnectTo(ctx context.Context, home api.Home) (*api.Client, error) {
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

// mostRestarts keeps a wait from starting an engine that keeps dying for ever.
const mostRestarts = 10

// WaitAcrossRestart calls wait. Whenever the engine dies meanwhile it calls wait again with a new
// engine, which adopts the task.
func WaitAcrossRestart(ctx context.Context, client *api.Client, id task.ID, wait func(*api.Client) error) error {
	err := AcrossRestart(ctx, client, fmt.Sprintf("task %[1]s goes on; `drover wait %[1]s` waits again", id), wait)
	if err != nil && ctx.Err() != nil {
		return fmt.Errorf("no longer waiting, but task %[1]s goes on; `drover wait %[1]s` waits again, and `drover stop %[1]s` ends it", id)
	}
	return err
}

// AcrossRestart is WaitAcrossRestart for any wait. goesOn tells the user how to wait again, if no new engine can be reached.
func AcrossRestart(ctx context.Context, client *api.Client, goesOn string, wait func(*api.Client) error) error {
	err := wait(client)
	for restarts := 0; errors.Is(err, api.ErrDisconnected) && restarts < mostRestarts; restarts++ {
		connected := false
		err = withNewClient(ctx, func(next *api.Client) error {
			connected = true
			return wait(next)
		})
		// As after an upgrade, when the next engine is newer than this program.
		if !connected && ctx.Err() == nil {
			return fmt.Errorf("the engine went away, but %s. This command could not follow it: %w", goesOn, err)
		}
	}
	return err
}

func withNewClient(ctx context.Context, work func(*api.Client) error) error {
	client, err := Connect(ctx)
	if err != nil {
		return err
	}
	defer client.Close()
	return work(client)
}
