package setup

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/convoy/api"
	"drover/convoy/task"
)

func usageCommand(c *cli.Invocation) *cobra.Command {
	var query api.UsageQuery
	var asCSV bool
	cmd := &cobra.Command{
		Use:   "usage",
		Short: "Show the tokens and cost that agents reported, by day, agent and project",
		Args:  cli.Takes(0, 0),
		PreRunE: func(cmd *cobra.Command, _ []string) error {
			switch {
			case asCSV && c.AsJSON:
				return task.Refuse(task.CodeInvalid, "Give --json or --csv, not both.")
			case cmd.Flags().Changed("days") && query.Days < 1:
				return task.Refuse(task.CodeInvalid, "--days counts back from today, so it must be 1 or more; leave it out for all history.")
			}
			return nil
		},
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, _ []string) error {
			report, err := client.Usage(ctx, query)
			if err != nil {
				return err
			}
			if asCSV {
				_, err := c.ExactOutput().Write(report.CSV())
				return err
			}
			return c.Print(report, func() { printUsage(c, report) })
		}),
	}
	cmd.Flags().IntVar(&query.Days, "days", 0, "only so many days, today included (all history)")
	cmd.Flags().BoolVar(&asCSV, "csv", false, "print CSV, for a spreadsheet")
	return c.JSONFlag(cmd)
}

func printUsage(c *cli.Invocation, report api.UsageReport) {
	if len(report.Rows) == 0 {
		cli.Say(c.Stderr, "No agent has run in that time.")
		return
	}
	rows := [][]string{{"DAY", "AGENT", "PROJECT", "ATTEMPTS", "INPUT", "CACHED", "OUTPUT", "COST"}}
	for _, row := range report.Rows {
		rows = append(rows, append([]string{row.Day, string(row.Agent), row.ProjectName}, usageCells(row.UsageSum)...))
	}
	cli.Table(c.Stdout, append(rows, append([]string{"Total", "", ""}, usageCells(report.Total)...)))
	if total := report.Total; total.WithoutTokens+total.WithoutCost > 0 {
		cli.Say(c.Stderr, "Of %s, %d reported no tokens and %d no cost; a + marks a sum that leaves some out.",
			task.Count(total.Attempts, "attempt"), total.WithoutTokens, total.WithoutCost)
	}
}

func usageCells(sum api.UsageSum) []string {
	atLeast := func(text string, known bool, missing int) string {
		switch {
		case !known:
			return "unknown"
		case missing > 0:
			return text + "+"
		}
		return text
	}
	cells := []string{strconv.Itoa(sum.Attempts)}
	for _, count := range []*int64{sum.Input, sum.Cached, sum.Output} {
		cells = append(cells, atLeast(task.Tokens(count), count != nil, sum.WithoutTokens))
	}
	return append(cells, atLeast(task.Cost(sum.CostUSD), sum.CostUSD != nil, sum.WithoutCost))
}
