// Command drover is Drover's command line, and its engine.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/cmd/internal/cli/asking"
	"drover/cmd/internal/cli/land"
	"drover/cmd/internal/cli/review"
	"drover/cmd/internal/cli/setup"
	"drover/cmd/internal/cli/tasks"
	"drover/cmd/internal/cli/unattended"
	"drover/cmd/internal/completion"
	"drover/cmd/internal/heap"
	"drover/cmd/internal/helper"
	"drover/cmd/internal/local"
)

func main() {
	helper.EnterSandboxIfAsked()
	heap.SuitShortCommands()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the program at once.
	context.AfterFunc(ctx, stop)
	c := &cli.Invocation{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	root := rootCommand(c)
	args := os.Args[1:]
	if completion.Requested(args) {
		completion.AddTo(root)
	}
	os.Exit(c.Run(ctx, root, args))
}

func rootCommand(c *cli.Invocation) *cobra.Command {
	return c.Root(local.OpenWindow,
		tasks.Commands(c), review.Commands(c), asking.Commands(c), land.Commands(c),
		unattended.Commands(c), setup.Commands(c), local.Commands(c), helper.Commands(c),
	)
}
