package tasks

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/convoy/api"
	"drover/convoy/task"
)

// limitFlags set a batch's start, deadline and budget.
type limitFlags struct {
	start, deadline string
	budget          task.Budget
}

func (f *limitFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.start, "start", "", "start no turn before this `TIME`, such as 22:00, 10pm, 2h or 2027-01-31 22:00")
	flags.StringVar(&f.deadline, "deadline", "", "start no turn after this `TIME` unless you ask for it, such as 7am or 8h, counted from the start")
	flags.Int64Var(&f.budget.Tokens, "batch-budget-tokens", 0, "start no further turn once the whole batch has used this many tokens")
	flags.Float64Var(&f.budget.CostUSD, "batch-budget-usd", 0, "start no further turn once the whole batch's reported cost is this many dollars")
}

// overlay sets the limits whose flags were given.
func (f *limitFlags) overlay(cmd *cobra.Command, limits *task.BatchLimits, now time.Time) (err error) {
	if cmd.Flags().Changed("start") {
		if limits.Start, err = task.ParseTime(f.start, now); err != nil {
			return err
		}
	}
	if cmd.Flags().Changed("deadline") {
		if limits.Deadline, err = task.ParseDeadline(f.deadline, limits.Start, now); err != nil {
			return err
		}
	}
	cli.SetIfGiven(cmd, "batch-budget-tokens", &limits.Budget.Tokens, f.budget.Tokens)
	cli.SetIfGiven(cmd, "batch-budget-usd", &limits.Budget.CostUSD, f.budget.CostUSD)
	return limits.Check()
}

func batchListCommand(c *cli.Invocation) *cobra.Command {
	return c.JSONFlag(&cobra.Command{
		Use:   "list",
		Short: "List the batches, with their limits and what they have used",
		Args:  cli.Takes(0, 0),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, _ []string) error {
			batches, err := client.Batches(ctx)
			if err != nil {
				return err
			}
			return c.Print(batches, func() { printBatches(c.Stdout, batches...) })
		}),
	})
}

func batchEditCommand(c *cli.Invocation) *cobra.Command {
	var f limitFlags
	cmd := &cobra.Command{
		Use:   "edit BATCH [flags]",
		Short: "Change a batch's start, deadline or budget",
		Long:  "Change a batch's start, deadline or budget. What is not given stays. A time of none, or a budget of 0, removes that limit.",
		Args:  cli.Takes(1, 1),
	}
	cmd.RunE = cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
		b, err := client.Batch(ctx, task.BatchID(args[0]))
		if err != nil {
			return err
		}
		limits := b.BatchLimits
		if err := f.overlay(cmd, &limits, time.Now()); err != nil {
			return err
		}
		b, err = client.EditBatch(ctx, b.ID, api.BatchEdit{Start: &limits.Start, Deadline: &limits.Deadline, Budget: &limits.Budget})
		if err != nil {
			return err
		}
		return c.Print(b, func() { printBatches(c.Stdout, b) })
	})
	f.add(cmd)
	return c.JSONFlag(cmd)
}
