package turns

import (
	"context"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/cmd/internal/cli/describe"
	"drover/convoy/api"
	"drover/convoy/task"
)

// NoteOtherEnvironment tells whoever continues a task that this shell's keys are not the ones in use.
func NoteOtherEnvironment(ctx context.Context, c *cli.Invocation, client *api.Client, id task.ID) {
	// The turn is queued, whether or not this can be read.
	if env, err := client.TaskEnvironment(ctx, id); err == nil && env.Differing != nil {
		cli.Say(c.Stderr, "The task keeps the environment of %s, which differs from this shell's in %s. `drover env use %s` changes that for later turns.",
			describe.EnvironmentSource(env.Source), task.NameSome(env.Differing), id)
	}
}

// ShowNotice says why a default mode is not full, and prints an agent's notice once.
// Failing to is no reason to fail a task that has already been queued.
func ShowNotice(ctx context.Context, c *cli.Invocation, client *api.Client, t api.Task) {
	agents, _ := client.Agents(ctx)
	for _, agent := range agents {
		if agent.ID != t.Agent {
			continue
		}
		if t.ModeIsDefault && t.Mode == agent.PreferredMode && agent.WhyNotFull != "" {
			cli.Say(c.Stderr, "Note: the mode is %s. %s", t.Mode, agent.WhyNotFull)
		}
		if agent.Notice != "" && t.Account == "" {
			cli.Say(c.Stderr, "Note: %s", agent.Notice)
			_ = client.DismissNotice(ctx, agent.ID)
		}
	}
}

// Finish waits for a turn's verdict, prints it, and returns an error unless it is ready.
// With detach it only prints the task's id.
func Finish(ctx context.Context, c *cli.Invocation, client *api.Client, t api.Task, detach bool) error {
	if detach && t.Hold != "" && t.Hold != task.HoldSlots {
		cli.Say(c.Stderr, "%s.", t.Activity)
	}
	if detach || t.State == task.Draft {
		return c.Print(t, func() { cli.Say(c.Stdout, "%s", t.ID) })
	}
	cli.Say(c.Stderr, "Task %s, attempt %d, on %s", t.ID, t.Attempts, t.Branch)
	t, err := Await(ctx, c, client, t)
	if err != nil {
		return err
	}
	err = c.Print(t, func() {
		if result := describe.Result(t); result != "" {
			cli.Say(c.Stdout, "%s", result)
		}
	})
	if err != nil {
		return err
	}
	cli.Say(c.Stderr, "")
	// The verdict stands even if its warnings cannot be read.
	if detail, err := client.Task(ctx, t.ID); err == nil {
		for _, warning := range detail.History[t.Attempts-1].Warnings {
			cli.Say(c.Stderr, "Warning: %s", warning)
		}
	}
	describe.PrintOutcome(c.Stderr, t)
	return cli.RequireReady(t)
}

// Await waits for the verdict, and shows the attempt's progress on stderr.
func Await(ctx context.Context, c *cli.Invocation, client *api.Client, t api.Task) (settled api.Task, err error) {
	stop := AnnounceAsks(ctx, c, client, t.ID)
	defer stop()
	log := LogPrinter{Out: c.Stderr, progressOf: t.Attempts, commands: describe.OutputFollower{Since: t.Updated}}
	err = cli.WaitAcrossRestart(ctx, client, t.ID, func(client *api.Client) (err error) {
		settled, err = log.Follow(ctx, client, t.ID)
		return err
	})
	return settled, err
}

// StartsTurn makes cmd start a turn of the task that it names, and wait for the verdict unless --detach is given.
func StartsTurn(c *cli.Invocation, cmd *cobra.Command, start func(context.Context, *api.Client, task.ID) (api.Task, error)) *cobra.Command {
	var detach bool
	cmd.Args = cli.Takes(1, 1)
	cmd.RunE = cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
		t, err := start(ctx, client, task.ID(args[0]))
		if err != nil {
			return err
		}
		return Finish(ctx, c, client, t, detach)
	})
	DetachFlag(cmd, &detach)
	return c.JSONFlag(cmd)
}
