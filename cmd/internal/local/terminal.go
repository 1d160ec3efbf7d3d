package local

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"syscall"

	"github.com/spf13/cobra"

	"drover/agents/agy/pane"
	"drover/agents/proc"
	"drover/cmd/internal/cli"
	"drover/convoy"
	"drover/convoy/api"
	"drover/convoy/desktop"
	"drover/convoy/task"
)

// attach shows a task's live session in this terminal, and reports whether there was one.
func attach(ctx context.Context, c *cli.Invocation, client *api.Client, id task.ID) (bool, error) {
	s, err := client.Session(ctx, id)
	if err != nil || !s.Running {
		return false, err
	}
	cli.Say(c.Stderr, "Attaching to the live session. Ctrl+B, then D, leaves it running.")
	return true, runInForeground(c, pane.Server{Tmux: s.Tmux, Socket: s.Socket}.Attach(os.Environ()).Foreground())
}

// shellCommand is what a terminal that Drover opens on a folder runs.
func shellCommand(c *cli.Invocation) *cobra.Command {
	return &cobra.Command{
		Use:    desktop.ShellCommand + " FOLDER",
		Hidden: true,
		Args:   cli.Takes(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			shell := cmp.Or(os.Getenv("SHELL"), "/bin/sh")
			if runtime.GOOS == "windows" {
				shell = os.Getenv("COMSPEC")
			}
			if _, err := os.Stat(args[0]); err != nil {
				return err
			}
			// The shell's status is that of the user's last command, and no failure of ours.
			_ = runInForeground(c, proc.Spec{Path: shell, Dir: args[0], Env: proc.Env(os.Environ()).With("PWD=" + args[0])}.Foreground())
			return nil
		},
	}
}

func terminalCommand(c *cli.Invocation) *cobra.Command {
	var home string
	var hold bool
	cmd := &cobra.Command{
		Use:     "terminal TASK",
		GroupID: cli.TopicTasks,
		Short:   "Continue a task's conversation in the agent's own CLI, in this terminal",
		Long: "Continue a task's conversation in the agent's own CLI, in its worktree and with its account.\n" +
			"Drover neither records nor judges those turns. Their edits are part of the task's changes.\n" +
			"A task with a live session is attached to instead, even during a turn.",
		Args: cli.Takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			err := takeOver(cmd.Context(), c, home, task.ID(args[0]))
			if err != nil && hold && cmd.Context().Err() == nil {
				// Or the window would close on the message.
				signal.Reset()
				cli.Say(c.Stderr, "%v\nPress Enter to close.", err)
				_, _ = bufio.NewReader(c.Stdin).ReadString('\n')
			}
			return err
		},
	}
	cmd.Flags().StringVar(&home, "home", "", "the data folder (as DROVER_HOME)")
	cmd.Flags().BoolVar(&hold, "hold", false, "wait for Enter after an error")
	return cmd
}

func takeOver(ctx context.Context, c *cli.Invocation, folder string, id task.ID) error {
	home, err := api.DefaultHome()
	if folder != "" {
		folder, err = filepath.Abs(folder)
		home = api.Home(folder)
	}
	if err != nil {
		return err
	}
	client, err := cli.ConnectTo(ctx, home)
	if err != nil {
		return err
	}
	defer client.Close()
	// The sandbox's proxy runs in this process, and must not write over the CLI's screen.
	logTo(home)
	if attached, err := attach(ctx, c, client, id); attached || err != nil {
		return err
	}
	// Ctrl+C belongs to the CLI once it runs, and must not end the loan.
	loanCtx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	ignoreInterrupts := context.AfterFunc(ctx, cancel)
	loan, err := client.Borrow(loanCtx, id)
	if err != nil {
		return err
	}
	// An engine that has quit meanwhile has nothing to take back.
	defer func() { _ = loan.Return(loanCtx) }()
	spec, cleanUp, err := convoy.Takeover(loanCtx, loan.Handoff, os.Environ())
	if err != nil {
		return err
	}
	defer cleanUp()
	self, err := os.Executable()
	if err != nil {
		return err
	}
	unguard, err := convoy.GuardTakeover(loan.Handoff, self, spec.Env)
	if err != nil {
		return err
	}
	ignoreInterrupts()
	cli.Say(c.Stderr, "Task %s, in %s. Leave the agent to return the task to Drover.", loan.Task, loan.Worktree)
	return errors.Join(runInForeground(c, spec.Foreground()), unguard())
}

// runInForeground waits for a program whatever signal comes. The terminal sends
// it those from the keyboard; the others are passed on.
func runInForeground(c *cli.Invocation, program *exec.Cmd) error {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(signals)
	program.Stdin = c.Stdin
	program.Stdout = c.Stdout
	program.Stderr = c.Stderr
	if err := program.Start(); err != nil {
		return fmt.Errorf("the agent could not be started: %w", err)
	}
	exited := make(chan error, 1)
	go func() { exited <- program.Wait() }()
	for {
		select {
		case received := <-signals:
			if received == syscall.SIGTERM || received == syscall.SIGHUP {
				_ = program.Process.Signal(received)
			}
		case err := <-exited:
			if _, failed := errors.AsType[*exec.ExitError](err); failed {
				return fmt.Errorf("the agent ended with %w", err)
			}
			return err
		}
	}
}
