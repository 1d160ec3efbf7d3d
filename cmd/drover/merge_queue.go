package main

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"drover/convoy/api"
	"drover/convoy/task"
)

func (c *cli) mergeQueueCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "merge-queue", Short: "Land several ready tasks, each only if its checks pass on the merged files", Args: takes(0, 0)}
	list := c.jsonFlag(&cobra.Command{
		Use:   "list",
		Short: "List the tasks that are in the queue or fell out of it",
		Args:  takes(0, 0),
		RunE: withEngine(func(ctx context.Context, client *api.Client, _ []string) error {
			tasks, err := client.MergeQueue(ctx)
			if err != nil {
				return err
			}
			return c.printQueue(tasks)
		}),
	})
	cmd.RunE = list.RunE
	cmd.AddCommand(c.queueAddCommand(), list, c.jsonFlag(&cobra.Command{
		Use:   "remove TASK",
		Short: "Take a task out of the queue",
		Args:  takes(1, 1),
		RunE: withEngine(func(ctx context.Context, client *api.Client, args []string) error {
			t, err := client.LeaveMergeQueue(ctx, task.ID(args[0]))
			if err != nil {
				return err
			}
			return c.printOutcomes([]api.Task{t})
		}),
	}))
	return c.jsonFlag(cmd)
}

func (c *cli) queueAddCommand() *cobra.Command {
	var (
		request api.QueueMerges
		detach  bool
	)
	cmd := &cobra.Command{
		Use:   "add TASK...",
		Short: "Queue tasks in this order, and wait for the outcome",
		Long:  "Queue tasks in this order, and wait for the outcome. Exit status: 0 all merged, 3 some were not, 2 refused input.",
		Args:  takes(1, -1),
		RunE: withEngine(func(ctx context.Context, client *api.Client, args []string) error {
			request.Tasks = taskIDs(args)
			tasks, err := client.QueueMerges(ctx, request)
			if err != nil {
				return err
			}
			var outcome error
			for i, t := range tasks {
				id := t.ID
				if t.LeftOutBecause() != "" {
					say(c.stderr, "Left out %s (%d of %d)", id, i+1, len(tasks))
					outcome = errAttention
					continue
				}
				if detach {
					continue
				}
				say(c.stderr, "Merging %s (%d of %d)", id, i+1, len(tasks))
				err := surviving(ctx, client, id, func(client *api.Client) (err error) {
					defer c.reportRechecks(ctx, client, id)()
					tasks[i], err = client.AwaitMerge(ctx, id)
					return err
				})
				if ctx.Err() != nil {
					return errors.New("no longer waiting, but the queue goes on; `drover merge-queue remove TASK` takes a task out")
				}
				if err != nil {
					return err
				}
				if tasks[i].State != task.Merged {
					outcome = errAttention
				}
			}
			return errors.Join(c.printQueue(tasks), outcome)
		}),
	}
	targetFlags(cmd, &request.Method, &request.Into)
	cmd.Flags().BoolVar(&detach, "detach", false, "do not wait")
	return c.jsonFlag(cmd)
}

func (c *cli) printQueue(tasks []api.Task) error {
	return c.print(tasks, func() {
		if len(tasks) == 0 {
			say(c.stderr, "The merge queue is empty. `drover merge-queue add TASK...` fills it.")
		}
		var rows [][]string
		for _, t := range tasks {
			outcome := t.State.Label()
			if t.MergeQueue != nil {
				outcome = describeEntry(t.MergeQueue)
			} else if t.State == task.Merged {
				outcome += " into " + t.Target + " as " + task.Clip(t.Merged, 10) + uncheckedNote(t)
			}
			rows = append(rows, []string{string(t.ID), task.OneLine(t.Title, 40), outcome})
		}
		table(c.stdout, rows)
	})
}

func describeEntry(entry *task.QueueEntry) string {
	return strings.TrimSuffix(entry.Label()+": "+entry.Detail, ": ")
}
