package main

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"drover/availability"
	"drover/convoy/api"
	"drover/convoy/attach"
	"drover/convoy/task"
)

// turnFlags are the options of a turn. Run and continue take them all, and other commands some.
type turnFlags struct {
	mode, model, effort string
	timeout             time.Duration
	detach              bool
	mcp                 task.ToolAccess
	attach              []string
}

func (f *turnFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.mode, "mode", "", "what the agent may do: default, mcp_only, hybrid, edit, full or full_unconfined; see drover modes")
	flags.StringVar(&f.model, "model", "", "the model, as the agent names it")
	flags.StringVar(&f.effort, "effort", "", "the reasoning effort, such as low or high")
	flags.DurationVar(&f.timeout, "timeout", 0, "the time limit of one attempt (30m for a new task)")
	flags.StringArrayVar(&f.attach, "attach", nil, "a file or an image for the agent to read; repeat for more")
	flags.StringVar((*string)(&f.mcp), "mcp", "", "how the agent meets the tools of MCP connections: on_demand (for a new task) or direct")
	detachFlag(cmd, &f.detach)
}

// check refuses a time limit that was given and is not above zero.
func (f *turnFlags) check(cmd *cobra.Command) error {
	if cmd.Flags().Changed("timeout") && f.timeout <= 0 {
		return task.Refuse(task.CodeInvalid, "The time limit must be above zero, such as 45m.")
	}
	return nil
}

// overlay sets the options whose flags were given.
func (f *turnFlags) overlay(cmd *cobra.Command, o *task.Options) {
	overlay(cmd, "mode", &o.Mode, task.Mode(f.mode))
	overlay(cmd, "model", &o.Model, f.model)
	overlay(cmd, "effort", &o.Effort, f.effort)
	overlay(cmd, "timeout", &o.TimeoutSeconds, f.timeout.Seconds())
	overlay(cmd, "mcp", &o.MCP, f.mcp)
}

// attachments returns the absolute paths of the files to attach, or refuses them.
func (f *turnFlags) attachments() (paths []string, err error) {
	for _, given := range f.attach {
		path, err := filepath.Abs(availability.ReadPath(given, os.Environ()))
		if err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	_, err = attach.Check(paths)
	return paths, err
}

const exitHelp = "Exit status: 0 ready, 3 needs attention or stopped, 2 wrong usage or refused input, 1 anything else."

// showNotice prints an agent's notice once. Failing to is no reason to fail a
// task that has already been queued.
func (c *cli) showNotice(ctx context.Context, client *api.Client, t api.Task) {
	agents, _ := client.Agents(ctx)
	for _, agent := range agents {
		if agent.ID == t.Agent && agent.Notice != "" && t.Account == "" {
			say(c.stderr, "Note: %s", agent.Notice)
			_ = client.DismissNotice(ctx, agent.ID)
		}
	}
}

func (c *cli) finishTurn(ctx context.Context, client *api.Client, t api.Task, detach bool) error {
	if detach && t.Hold != "" && t.Hold != task.HoldSlots {
		say(c.stderr, "%s.", t.Activity)
	}
	if detach || t.State == task.Draft {
		return c.print(t, func() { say(c.stdout, "%s", t.ID) })
	}
	say(c.stderr, "Task %s, attempt %d, on %s", t.ID, t.Attempts, t.Branch)
	t, err := c.await(ctx, client, t)
	if err != nil {
		return err
	}
	err = c.print(t, func() {
		if result := resultOf(t); result != "" {
			say(c.stdout, "%s", result)
		}
	})
	if err != nil {
		return err
	}
	say(c.stderr, "")
	// The verdict stands even if its warnings cannot be read.
	if detail, err := client.Task(ctx, t.ID); err == nil {
		for _, warning := range detail.History[t.Attempts-1].Warnings {
			say(c.stderr, "Warning: %s", warning)
		}
	}
	printOutcome(c.stderr, t)
	return verdictOf(t)
}

// await waits for the verdict, and shows the attempt's progress on stderr.
func (c *cli) await(ctx context.Context, client *api.Client, t api.Task) (settled api.Task, err error) {
	defer c.announceAsks(ctx, client, t.ID)()
	log := logPrinter{out: c.stderr, progressOf: t.Attempts, commands: outputFollower{since: t.Updated}}
	err = surviving(ctx, client, t.ID, func(client *api.Client) (err error) {
		settled, err = log.follow(ctx, client, t.ID)
		return err
	})
	return settled, err
}
