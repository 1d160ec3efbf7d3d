package tasks

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/cmd/internal/cli/describe"
	"drover/cmd/internal/cli/turns"
	"drover/convoy/api"
	"drover/convoy/task"
)

// errTimeUp is the cause of a wait that --timeout has ended.
var errTimeUp = errors.New("the time is up")

func waitCommand(c *cli.Invocation) *cobra.Command {
	var (
		all     bool
		project string
		timeout time.Duration
	)
	cmd := &cobra.Command{
		Use:   "wait TASK...",
		Short: "Wait for tasks to settle, or with --all until nothing more will happen without you",
		Long: "Wait for tasks to settle. With several, --json prints an array and the worst verdict counts.\n" +
			"With --all and no TASK, wait until no turn, check, merge or rehearsal runs or will start by itself,\n" +
			"and print how the open tasks stand. That exits with 0 only if all of them are ready.\n" + cli.ExitHelp,
		Args: func(cmd *cobra.Command, args []string) error {
			switch {
			case cmd.Flags().Changed("timeout") && timeout <= 0:
				return errors.New("--timeout must be above zero, such as 8h")
			case all && len(args) > 0:
				return errors.New("give either tasks or --all")
			case !all && cmd.Flags().Changed("project"):
				return errors.New("--project goes with --all")
			case all:
				return nil
			}
			return cli.Takes(1, -1)(cmd, args)
		},
	}
	cmd.RunE = cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
		waiting := ctx
		if timeout > 0 {
			var cancel func()
			waiting, cancel = context.WithTimeoutCause(ctx, timeout, errTimeUp)
			defer cancel()
		}
		if !all {
			return waitForTasks(ctx, waiting, c, client, args)
		}
		var chosen task.Project
		if cmd.Flags().Changed("project") {
			var err error
			if chosen, err = cli.FindProject(ctx, client, project); err != nil {
				return err
			}
		}
		return waitForAll(ctx, waiting, c, client, chosen.ID)
	})
	cmd.Flags().BoolVar(&all, "all", false, "wait until nothing more will happen without you")
	cmd.Flags().StringVar(&project, "project", "", "with --all, only for this project")
	cmd.Flags().DurationVar(&timeout, "timeout", 0, "give up after this long, and exit with 1; the work goes on")
	return c.JSONFlag(cmd)
}

// waitForTasks waits for as long as waiting lasts.
func waitForTasks(ctx, waiting context.Context, c *cli.Invocation, client *api.Client, names []string) error {
	tasks := make([]api.Task, len(names))
	for i, prefix := range names {
		// Finds edits made by hand since a task settled.
		_, _ = client.Refresh(ctx, task.ID(prefix))
		detail, err := client.Task(ctx, task.ID(prefix))
		if err != nil {
			return err
		}
		tasks[i] = detail.Task
	}
	if err := turns.AwaitEach(waiting, c, client, tasks); err != nil {
		if errors.Is(context.Cause(waiting), errTimeUp) {
			return fmt.Errorf("%w: %w", errTimeUp, err)
		}
		return err
	}
	if err := describe.PrintOutcomes(c, tasks...); err != nil {
		return err
	}
	for _, t := range tasks {
		if t.Caveat != "" {
			cli.Say(c.Stderr, "Warning for %s: %s", t.ID, t.Caveat)
		}
	}
	return cli.RequireReady(tasks...)
}

// waitForAll waits for the night of a project or, for "", of all. If the time is up first, it prints how that stands.
func waitForAll(ctx, waiting context.Context, c *cli.Invocation, client *api.Client, project task.ProjectID) error {
	const goesOn = "the work goes on; `drover wait --all` waits again"
	var night api.Night
	err := cli.AcrossRestart(ctx, client, goesOn, func(client *api.Client) (err error) {
		night, err = client.AwaitNight(waiting, project)
		if err != nil && errors.Is(context.Cause(waiting), errTimeUp) {
			night, err = client.Night(ctx, project)
		}
		return err
	})
	if err != nil && ctx.Err() != nil {
		return errors.New("no longer waiting, but " + goesOn)
	}
	if err != nil {
		return err
	}
	err = c.Print(night, func() { cli.Say(c.Stdout, "%s.", night.Tally()) })
	switch {
	case err != nil:
		return err
	case !night.Done:
		return fmt.Errorf("%w, but %s", errTimeUp, goesOn)
	case night.NeedsYou+night.Held+night.Stopped > 0:
		cli.Say(c.Stderr, "Nothing more will happen without you. `drover digest` shows what waits.")
		return cli.ErrAttention
	}
	return nil
}
