package unattended

import (
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/cmd/internal/cli/describe"
	"drover/cmd/internal/cli/turns"
	"drover/convoy/api"
	"drover/convoy/task"
)

// queueReport is what `drover queue` prints.
type queueReport struct {
	api.Queue
	// Tasks are those that run, then those that wait, in order, then the drafts.
	Tasks []api.Task `json:"tasks"`
}

func queueCommand(c *cli.Invocation) *cobra.Command {
	show := func(use, short string, act func(*api.Client, context.Context) (api.Queue, error)) *cobra.Command {
		return c.JSONFlag(&cobra.Command{
			Use: use, Short: short, Args: cli.Takes(0, 0),
			RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, _ []string) error {
				q, err := act(client, ctx)
				if err != nil {
					return err
				}
				return reportQueue(ctx, c, client, q)
			}),
		})
	}
	cancel := turns.StopCommand(c, "cancel TASK", "Take a task out of the queue, as `drover stop` does")
	cmd := show("queue", "Show what runs, what waits and why", (*api.Client).Queue)
	cmd.AddCommand(
		show("pause", "Let no further turn start", (*api.Client).PauseQueue),
		show("resume", "End the pause, and every pause for a usage limit, an outage or a sign-in", (*api.Client).ResumeQueue),
		queueDraftCommand(c), queueEditCommand(c), queueMoveCommand(c), cancel, queueSetCommand(c), queueFallbackCommand(c),
	)
	return cmd
}

func reportQueue(ctx context.Context, c *cli.Invocation, client *api.Client, q api.Queue) error {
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
	return c.Print(report, func() {
		if q.Paused {
			cli.Say(c.Stdout, "The queue is paused; `drover queue resume` goes on.")
		}
		for _, pause := range q.QuotaPauses {
			cli.Say(c.Stdout, "%s", describePause(pause))
		}
		if q.Today.Budget != (task.Budget{}) {
			cli.Say(c.Stdout, "Today: %s.", q.Today)
		}
		if q.SleepProblem != "" {
			cli.Say(c.Stderr, "%s", q.SleepProblem)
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
			cli.Say(c.Stderr, "Nothing runs or waits. Queue a task with `drover run --detach`.")
			return
		}
		cli.Table(c.Stdout, rows)
	})
}

func describePause(pause task.QuotaPause) string {
	switch {
	case pause.NeedsUser():
		return pause.Describe(time.Now()) + " (`drover queue resume`)."
	case pause.Rule() == task.HoldQuota:
		return pause.Subject() + " reached a usage limit, and waits until " + cli.LocalTime(pause.Until) + "."
	}
	return pause.Describe(time.Now()) + "."
}

func queueDraftCommand(c *cli.Invocation) *cobra.Command {
	return c.JSONFlag(&cobra.Command{
		Use: "add TASK", Short: "Queue a draft", Args: cli.Takes(1, 1),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			t, err := client.EditTask(ctx, task.ID(args[0]), api.TaskEdit{Draft: new(false)})
			if err != nil {
				return err
			}
			return describe.PrintQueued(c, t)
		}),
	})
}

func queueMoveCommand(c *cli.Invocation) *cobra.Command {
	var move api.Move
	var last bool
	cmd := &cobra.Command{
		Use: "move TASK [--before TASK|--last]", Short: "Move a queued task to the front, or elsewhere", Args: cli.Takes(1, 1),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			q, err := client.Queue(ctx)
			if move.Before == "" && !last && len(q.Order) > 0 {
				move.Before = q.Order[0]
			}
			if err != nil {
				return err
			}
			q, err = client.MoveTask(ctx, task.ID(args[0]), move)
			if err != nil {
				return err
			}
			return reportQueue(ctx, c, client, q)
		}),
	}
	cmd.Flags().StringVar((*string)(&move.Before), "before", "", "put it just before this task")
	cmd.Flags().BoolVar(&last, "last", false, "put it at the end")
	cmd.MarkFlagsMutuallyExclusive("before", "last")
	return c.JSONFlag(cmd)
}
