package land

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/cmd/internal/cli/describe"
	"drover/cmd/internal/cli/turns"
	"drover/convoy/api"
	"drover/convoy/task"
)

func mergeQueueCommand(c *cli.Invocation) *cobra.Command {
	cmd := &cobra.Command{Use: "merge-queue", Short: "Land several ready tasks, each only if its checks pass on the merged files", Args: cli.Takes(0, 0)}
	list := c.JSONFlag(&cobra.Command{
		Use:   "list",
		Short: "List the tasks that are in the queue or fell out of it",
		Args:  cli.Takes(0, 0),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, _ []string) error {
			tasks, err := client.MergeQueue(ctx)
			if err != nil {
				return err
			}
			return printMergeQueue(c, tasks)
		}),
	})
	cmd.RunE = list.RunE
	cmd.AddCommand(mergeQueueAddCommand(c), list, c.JSONFlag(&cobra.Command{
		Use:   "remove TASK",
		Short: "Take a task out of the queue",
		Args:  cli.Takes(1, 1),
		RunE:  changesTask(c, (*api.Client).LeaveMergeQueue),
	}))
	return c.JSONFlag(cmd)
}

func mergeQueueAddCommand(c *cli.Invocation) *cobra.Command {
	var (
		request api.QueueMerges
		detach  bool
	)
	cmd := &cobra.Command{
		Use:   "add TASK...",
		Short: "Queue tasks in this order, and wait for the outcome",
		Long:  "Queue tasks in this order, and wait for the outcome. Exit status: 0 all merged, 3 some were not, 2 refused input.",
		Args:  cli.Takes(1, -1),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			request.Tasks = cli.TaskIDs(args)
			tasks, err := client.QueueMerges(ctx, request)
			if err != nil {
				return err
			}
			var outcome error
			for i, t := range tasks {
				id := t.ID
				if t.LeftOutBecause() != "" {
					cli.Say(c.Stderr, "Left out %s (%d of %d)", id, i+1, len(tasks))
					outcome = cli.ErrAttention
					continue
				}
				if detach {
					continue
				}
				cli.Say(c.Stderr, "Merging %s (%d of %d)", id, i+1, len(tasks))
				err := cli.WaitAcrossRestart(ctx, client, id, func(client *api.Client) (err error) {
					stop := turns.ReportRechecks(ctx, c, client, id)
					defer stop()
					tasks[i], err = client.AwaitMerge(ctx, id)
					return err
				})
				if ctx.Err() != nil {
					return errors.New("no longer waiting, but the queue goes on; `drover merge-queue remove TASK` takes a task out")
				}
				if err != nil {
					return err
				}
				printHookReport(c, tasks[i])
				if tasks[i].State != task.Merged {
					outcome = cli.ErrAttention
				}
			}
			return errors.Join(printMergeQueue(c, tasks), outcome)
		}),
	}
	targetFlags(cmd, &request.Method, &request.Into)
	cmd.Flags().BoolVar(&detach, "detach", false, "do not wait")
	cli.CompleteTasks(cmd, task.State.Settled)
	return c.JSONFlag(cmd)
}

func printMergeQueue(c *cli.Invocation, tasks []api.Task) error {
	return c.Print(tasks, func() {
		if len(tasks) == 0 {
			cli.Say(c.Stderr, "The merge queue is empty. `drover merge-queue add TASK...` fills it.")
		}
		var rows [][]string
		for _, t := range tasks {
			outcome := t.State.Label()
			if t.MergeQueue != nil {
				outcome = describe.MergeQueueEntry(t.MergeQueue)
			} else if t.State == task.Merged {
				outcome += " into " + t.Target + " as " + task.Clip(t.Merged, 10) + describe.UncheckedNote(t)
			}
			rows = append(rows, []string{string(t.ID), task.OneLine(t.Title, 40), outcome})
		}
		cli.Table(c.Stdout, rows)
	})
}
