package local

import (
	"context"
	"errors"
	"os/exec"

	"drover/cmd/internal/cli"
	"drover/convoy/api"
)

// OpenWindow runs the desktop program, and waits for it.
func OpenWindow(ctx context.Context, c *cli.Invocation) error {
	program, err := api.FindProgram("drover-desktop")
	if err != nil {
		return err
	}
	window := exec.CommandContext(ctx, program)
	window.Stdout = c.Stdout
	window.Stderr = c.Stderr
	err = window.Run()
	if _, failed := errors.AsType[*exec.ExitError](err); failed {
		return errors.New("the window closed with an error; `drover --help` lists what works without it")
	}
	return err
}
