package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"drover/agents"
	"drover/agents/agy"
	"drover/agents/agy/hook"
	"drover/agents/agy/pane"
	"drover/agents/agy/session"
	"drover/agents/copilot"
	"drover/agents/practice"
	"drover/agents/proc"
	"drover/availability"
	"drover/convoy/bridge"
	"drover/convoy/desktop"
	"drover/convoy/task"
)

// practicePace is slow enough to watch.
const practicePace = 300 * time.Millisecond

func (c *cli) practiceCommand() *cobra.Command {
	return &cobra.Command{
		Use:    practice.Command,
		Hidden: true,
		RunE:   func(*cobra.Command, []string) error { return practice.Run(c.stdin, c.stdout, ".", practicePace) },
	}
}

// printEnvCommand is what the user's login shell runs when its settings are imported.
func (c *cli) printEnvCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "print-env",
		Hidden: true,
		RunE:   func(*cobra.Command, []string) error { return availability.PrintEnv(c.stdout, os.Environ()) },
	}
}

// hiddenCommands are what the engine, an agent's CLI or a terminal starts, and no user.
func (c *cli) hiddenCommands() []*cobra.Command {
	helper := func(name string, run func(ctx context.Context, args []string) error) *cobra.Command {
		return &cobra.Command{
			Use: name, Hidden: true, DisableFlagParsing: true, Args: takes(1, -1),
			RunE: func(cmd *cobra.Command, args []string) error { return run(cmd.Context(), args) },
		}
	}
	return []*cobra.Command{
		c.practiceCommand(), c.printEnvCommand(), c.shellCommand(), c.copilotHookCommand(),
		helper(hook.Command, func(_ context.Context, args []string) error {
			return json.NewEncoder(c.stdout).Encode(hook.Answer(task.Mode(args[0]), c.stdin, time.After(hook.Patience)))
		}),
		helper(bridge.RelayCommand, func(ctx context.Context, args []string) error {
			// A read of stdin cannot be interrupted.
			defer context.AfterFunc(ctx, func() { os.Exit(0) })()
			return bridge.PassFile(args[0]).Relay(ctx, c.stdin, c.stdout)
		}),
		helper(agy.SessionCommand, func(ctx context.Context, flags []string) error {
			var setup pane.Setup
			if err := json.Unmarshal([]byte(os.Getenv(pane.SetupVariable)), &setup); err != nil {
				return fmt.Errorf("only the engine runs this command: %w", err)
			}
			return session.Run(ctx, setup, flags, c.stdin, c.stdout)
		}),
	}
}

func (c *cli) copilotHookCommand() *cobra.Command {
	return &cobra.Command{
		Use: copilot.HookCommand, Hidden: true, Args: takes(2, 2),
		RunE: withBridge(func(ctx context.Context, client bridge.Client, args []string) error {
			var event copilot.HookEvent
			if err := json.NewDecoder(c.stdin).Decode(&event); err != nil {
				return err
			}
			turn := agents.Turn{Options: task.Options{Mode: task.Mode(args[0])}, ID: args[1], Worktree: event.Folder, Env: os.Environ()}
			return json.NewEncoder(c.stdout).Encode(event.Answer(turn, os.DirFS, func(r task.Request) (bool, error) {
				for {
					allowed, err := callTool[bool](ctx, client, agents.LeaveTool, r)
					if refusal, refused := errors.AsType[*task.Refusal](err); !refused || refusal.Code != bridge.CodePending {
						return allowed, err
					}
				}
			}))
		}),
	}
}

// shellCommand is what a terminal that Drover opens on a folder runs.
func (c *cli) shellCommand() *cobra.Command {
	return &cobra.Command{
		Use:    desktop.ShellCommand + " FOLDER",
		Hidden: true,
		Args:   takes(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			shell := cmp.Or(os.Getenv("SHELL"), "/bin/sh")
			if runtime.GOOS == "windows" {
				shell = os.Getenv("COMSPEC")
			}
			if _, err := os.Stat(args[0]); err != nil {
				return err
			}
			// The shell's status is that of the user's last command, and no failure of ours.
			_ = c.runInForeground(proc.Spec{Path: shell, Dir: args[0], Env: proc.Env(os.Environ()).With("PWD=" + args[0])}.Foreground())
			return nil
		},
	}
}
