// Package cli is what all of drover's commands share: the root command, arguments, input,
// printing, connecting to the engine, and exit statuses. Each topic of --help has a package below it.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"drover/convoy/api"
	"drover/convoy/task"
)

// Invocation is one run of the program.
type Invocation struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// AsJSON is set by --json.
	AsJSON bool
	// parsed is set once the arguments have been accepted, so that any earlier
	// error is wrong usage.
	parsed bool
}

// Run runs the command that args name, prints its error if any, and returns the exit status.
func (c *Invocation) Run(ctx context.Context, root *cobra.Command, args []string) int {
	// Or starting drover from Windows Explorer would only print a lecture.
	cobra.MousetrapHelpText = ""
	args = moveTextLast(root, args)
	root.SetArgs(args)
	if err := RefuseRepeatedFlags(root, args); err != nil {
		return c.report(err)
	}
	return c.report(root.ExecuteContext(ctx))
}

// Root returns the command drover itself, which holds commands. With no arguments it calls openWindow.
func (c *Invocation) Root(openWindow func(context.Context, *Invocation) error, commands ...[]*cobra.Command) *cobra.Command {
	root := &cobra.Command{
		Use:   "drover",
		Short: "Run coding agents in Git worktrees, and review what they did",
		Long: "Drover runs the coding-agent CLIs that you already have, each task in its own Git worktree.\n" +
			"With no command it opens the window. A TASK is an id or a unique prefix of one.",
		Version:           api.Version,
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: c.begin,
		RunE:              func(cmd *cobra.Command, _ []string) error { return openWindow(cmd.Context(), c) },
	}
	root.SetOut(c.Stdout)
	root.SetErr(c.Stderr)
	root.SetFlagErrorFunc(explainFlagError)
	addTopics(root)
	root.AddCommand(slices.Concat(commands...)...)
	root.AddCommand(c.versionCommand())
	helpInside(root)
	return root
}

func explainFlagError(cmd *cobra.Command, err error) error {
	_, unknown := errors.AsType[*pflag.NotExistError](err)
	if unknown && strings.Contains(cmd.Use, "PROMPT") {
		return fmt.Errorf("%w; see `%s --help`, and put -- before a prompt that starts with a dash", err, cmd.CommandPath())
	}
	return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
}

func (c *Invocation) begin(cmd *cobra.Command, _ []string) error {
	// Hidden commands are Drover's own helpers.
	if InsideAttempt() && !cmd.Hidden && !offeredInside(cmd) {
		return task.Refuse(task.CodeInvalid, "`%s` is not offered inside an attempt; use `drover bridge`, or ask the user to run it.", cmd.CommandPath())
	}
	c.parsed = true
	return nil
}

// Family returns a command that only holds others.
func Family(use, short string, members ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(members...)
	return cmd
}

func (c *Invocation) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print Drover's version",
		Args:  Takes(0, 0),
		Run:   func(*cobra.Command, []string) { Say(c.Stdout, "drover %s", api.Version) },
	}
}
