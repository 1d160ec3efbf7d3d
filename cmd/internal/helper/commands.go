// Package helper holds the commands that agents and the engine start, and users do not.
package helper

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"drover/agents"
	"drover/agents/agy"
	"drover/agents/agy/hook"
	"drover/agents/agy/pane"
	"drover/agents/agy/session"
	"drover/agents/copilot"
	"drover/agents/practice"
	"drover/availability"
	"drover/cmd/internal/cli"
	"drover/cmd/internal/heap"
	"drover/convoy/bridge"
	"drover/convoy/runner"
	"drover/convoy/task"
)

// practicePace is slow enough to watch.
const practicePace = 300 * time.Millisecond

func practiceCommand(c *cli.Invocation) *cobra.Command {
	return &cobra.Command{
		Use:    practice.Command,
		Hidden: true,
		RunE:   func(*cobra.Command, []string) error { return practice.Run(c.Stdin, c.Stdout, ".", practicePace) },
	}
}

// printEnvCommand is what the user's login shell runs when its settings are imported.
func printEnvCommand(c *cli.Invocation) *cobra.Command {
	return &cobra.Command{
		Use:    "print-env",
		Hidden: true,
		RunE:   func(*cobra.Command, []string) error { return availability.PrintEnv(c.Stdout, os.Environ()) },
	}
}

// Commands returns the bridge, which agents run, and the hidden commands.
func Commands(c *cli.Invocation) []*cobra.Command {
	return []*cobra.Command{
		bridgeCommand(c),
		practiceCommand(c),
		printEnvCommand(c),
		runnerCommand(c),
		relayCommand(c),
		copilotHookCommand(c),
		agyHookCommand(c),
		agySessionCommand(c),
	}
}

// withRawArgs returns a hidden command that parses no flags, because its arguments may be another program's.
func withRawArgs(name string, run func(ctx context.Context, args []string) error) *cobra.Command {
	return &cobra.Command{
		Use: name, Hidden: true, DisableFlagParsing: true, Args: cli.Takes(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error { return run(cmd.Context(), args) },
	}
}

// runnerCommand runs an engine's agents, and outlives it.
func runnerCommand(c *cli.Invocation) *cobra.Command {
	return withRawArgs(runner.Command, func(ctx context.Context, args []string) error {
		heap.AddHeadroom(8 << 20)
		go heap.ReturnAtRest()
		return runner.Serve(ctx, args[0], c.Stdin, c.Stdout)
	})
}

// relayCommand serves the bridge's tools to an agent's CLI over stdin and stdout.
func relayCommand(c *cli.Invocation) *cobra.Command {
	return withRawArgs(bridge.RelayCommand, func(ctx context.Context, args []string) error {
		// A read of stdin cannot be interrupted.
		stop := context.AfterFunc(ctx, func() { os.Exit(0) })
		defer stop()
		return bridge.PassFile(args[0]).Relay(ctx, c.Stdin, c.Stdout)
	})
}

// agyHookCommand tells Antigravity whether the task's mode allows a tool call.
func agyHookCommand(c *cli.Invocation) *cobra.Command {
	return withRawArgs(hook.Command, func(_ context.Context, args []string) error {
		answer := hook.Answer(task.Mode(args[0]), c.Stdin, time.After(hook.Patience))
		return json.NewEncoder(c.Stdout).Encode(answer)
	})
}

// agySessionCommand runs one turn in a live Antigravity session.
func agySessionCommand(c *cli.Invocation) *cobra.Command {
	return withRawArgs(agy.SessionCommand, func(ctx context.Context, flags []string) error {
		var setup pane.Setup
		if err := json.Unmarshal([]byte(os.Getenv(pane.SetupVariable)), &setup); err != nil {
			return fmt.Errorf("only the engine runs this command: %w", err)
		}
		return session.Run(ctx, setup, flags, c.Stdin, c.Stdout)
	})
}

func copilotHookCommand(c *cli.Invocation) *cobra.Command {
	return &cobra.Command{
		Use: copilot.HookCommand, Hidden: true, Args: cli.Takes(2, 2),
		RunE: withBridge(func(ctx context.Context, client bridge.Client, args []string) error {
			var event copilot.HookEvent
			if err := json.NewDecoder(c.Stdin).Decode(&event); err != nil {
				return err
			}
			turn := agents.Turn{Options: task.Options{Mode: task.Mode(args[0])}, ID: args[1], Worktree: event.Folder, Env: os.Environ()}
			return json.NewEncoder(c.Stdout).Encode(event.Answer(turn, os.DirFS, func(r task.Request) (task.Decision, error) {
				for {
					decision, err := callTool[task.Decision](ctx, client, agents.LeaveTool, r)
					if refusal, refused := errors.AsType[*task.Refusal](err); !refused || refusal.Code != bridge.CodePending {
						return decision, err
					}
				}
			}))
		}),
	}
}
