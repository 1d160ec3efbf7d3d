package turns

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/cmd/internal/cli/describe"
	"drover/convoy/api"
	"drover/convoy/task"
)

// StartsTurns is [StartsTurn] for a command that takes any number of tasks.
func StartsTurns(c *cli.Invocation, cmd *cobra.Command, start func(context.Context, *api.Client, task.ID) (api.Task, error)) *cobra.Command {
	var detach bool
	cmd.Args = cli.Takes(1, -1)
	cmd.Long += "\n" + cli.SeveralHelp
	cmd.RunE = cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
		return StartEach(ctx, c, client, args, detach, func(id task.ID) (api.Task, error) { return start(ctx, client, id) })
	})
	DetachFlag(cmd, &detach)
	return c.JSONFlag(cmd)
}

// StartEach starts a turn of every named task, and then waits for all their verdicts unless detach is set.
// A task that could not be started counts for more in the exit status than any verdict.
func StartEach(ctx context.Context, c *cli.Invocation, client *api.Client, names []string, detach bool, start func(task.ID) (api.Task, error)) error {
	if len(names) == 1 {
		t, err := start(task.ID(names[0]))
		if err != nil {
			return err
		}
		return Finish(ctx, c, client, t, detach)
	}
	started, failed := cli.TryEachTask(ctx, c, client, names, start)
	if detach {
		return cmp.Or(c.Print(started, func() {
			for _, t := range started {
				cli.Say(c.Stdout, "%s", t.ID)
			}
		}), failed)
	}
	if err := AwaitEach(ctx, c, client, started); err != nil {
		return err
	}
	err := c.Print(started, func() {
		for _, t := range started {
			describe.PrintOutcome(c.Stdout, t)
		}
	})
	return cmp.Or(err, failed, cli.RequireReady(started...))
}

// AwaitEach replaces each task by what it is once it has settled. Meanwhile it prints what they ask.
func AwaitEach(ctx context.Context, c *cli.Invocation, client *api.Client, tasks []api.Task) error {
	ids := make([]task.ID, len(tasks))
	for i, t := range tasks {
		ids[i] = t.ID
	}
	stop := AnnounceAsks(ctx, c, client, ids...)
	defer stop()
	for i, id := range ids {
		err := cli.WaitAcrossRestart(ctx, client, id, func(client *api.Client) (err error) {
			tasks[i], err = client.Wait(ctx, id)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
