package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"drover/convoy/api"
	"drover/convoy/task"
)

// queueReport is what `drover queue` prints.
type queueReport struct {
	api.Queue
	// Tasks are those that run, then those that wait, in order, then the drafts.
	Tasks []api.Task `json:"tasks"`
}

func (c *cli) queueCommand() *cobra.Command {
	show := func(use, short string, act func(*api.Client, context.Context) (api.Queue, error)) *cobra.Command {
		return c.jsonFlag(&cobra.Command{
			Use: use, Short: short, Args: takes(0, 0),
			RunE: withEngine(func(ctx context.Context, client *api.Client, _ []string) error {
				q, err := act(client, ctx)
				if err != nil {
					return err
				}
				return c.reportQueue(ctx, client, q)
			}),
		})
	}
	cancel := c.stopCommand()
	cancel.Use, cancel.Short = "cancel TASK", "Take a task out of the queue, as `drover stop` does"
	cmd := show("queue", "Show what runs, what waits and why", (*api.Client).Queue)
	cmd.AddCommand(
		show("pause", "Let no further turn start", (*api.Client).PauseQueue),
		show("resume", "End the pause, and every pause for a usage limit", (*api.Client).ResumeQueue),
		c.queueDraftCommand(), c.queueEditCommand(), c.queueMoveCommand(), cancel, c.queueSetCommand(), c.queueFallbackCommand(),
	)
	return cmd
}

func (c *cli) reportQueue(ctx context.Context, client *api.Client, q api.Queue) error {
	report := queueReport{Queue: q, Tasks: []api.Task{}}
	// Read in the order that tasks move, so that one that starts meanwhile is not missed.
	for _, group := range []task.Group{task.GroupDrafts, task.GroupQueued, task.GroupWorking, task.GroupNeedsYou} {
		page, err := client.Tasks(ctx, api.TaskQuery{Group: group})
		if err != nil {
			return err
		}
		slices.SortStableFunc(page.Tasks, func(a, b api.Task) int { return slices.Index(q.Order, a.ID) - slices.Index(q.Order, b.ID) })
		report.Tasks = slices.Insert(report.Tasks, 0, page.Tasks...)
	}
	seen := map[task.ID]bool{}
	report.Tasks = slices.DeleteFunc(report.Tasks, func(t api.Task) bool {
		again := seen[t.ID]
		seen[t.ID] = true
		return again || t.State.Settled() && t.ResumesAt.IsZero()
	})
	return c.print(report, func() {
		if q.Paused {
			say(c.stdout, "The queue is paused; `drover queue resume` goes on.")
		}
		for _, pause := range q.QuotaPauses {
			say(c.stdout, "%s reached a usage limit, and waits until %s.", pause.Login, localTime(pause.Until))
		}
		if q.Today.Budget != (task.Budget{}) {
			say(c.stdout, "Today: %s.", q.Today)
		}
		if q.SleepProblem != "" {
			say(c.stderr, "%s", q.SleepProblem)
		}
		rows := [][]string{{"ID", "STATE", "AGENT", "TITLE", "NOW"}}
		for _, t := range report.Tasks {
			now := t.Activity + t.Advice
			if t.Load != nil {
				now += " · " + t.Load.String()
			}
			rows = append(rows, []string{string(t.ID), string(t.State), string(t.Agent), task.OneLine(t.Title, 40), now})
		}
		if len(rows) == 1 {
			say(c.stderr, "Nothing runs or waits. Queue a task with `drover run --detach`.")
			return
		}
		table(c.stdout, rows)
	})
}

func (c *cli) printQueued(t api.Task, err error) error {
	if err != nil {
		return err
	}
	return c.print(t, func() {
		line := fmt.Sprintf("%s  %s", t.ID, t.State.Label())
		if t.Activity != "" {
			line += " · " + t.Activity
		}
		say(c.stdout, "%s", line)
		table(c.stdout, queueRows(t))
	})
}

func (c *cli) queueDraftCommand() *cobra.Command {
	return c.jsonFlag(&cobra.Command{
		Use: "add TASK", Short: "Queue a draft", Args: takes(1, 1),
		RunE: withEngine(func(ctx context.Context, client *api.Client, args []string) error {
			return c.printQueued(client.EditTask(ctx, task.ID(args[0]), api.TaskEdit{Draft: new(false)}))
		}),
	})
}

func (c *cli) queueMoveCommand() *cobra.Command {
	var move api.Move
	var last bool
	cmd := &cobra.Command{
		Use: "move TASK [--before TASK|--last]", Short: "Move a queued task to the front, or elsewhere", Args: takes(1, 1),
		RunE: withEngine(func(ctx context.Context, client *api.Client, args []string) error {
			q, err := client.Queue(ctx)
			if move.Before == "" && !last && len(q.Order) > 0 {
				move.Before = q.Order[0]
			}
			if err == nil {
				q, err = client.MoveTask(ctx, task.ID(args[0]), move)
			}
			if err != nil {
				return err
			}
			return c.reportQueue(ctx, client, q)
		}),
	}
	cmd.Flags().StringVar((*string)(&move.Before), "before", "", "put it just before this task")
	cmd.Flags().BoolVar(&last, "last", false, "put it at the end")
	cmd.MarkFlagsMutuallyExclusive("before", "last")
	return c.jsonFlag(cmd)
}
