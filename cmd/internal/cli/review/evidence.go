package review

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/convoy/api"
	"drover/convoy/task"
)

func evidenceCommand(c *cli.Invocation) *cobra.Command {
	var picture int
	var file string
	cmd := &cobra.Command{
		Use: "evidence TASK [--picture N --out FILE]", Short: "Show what Drover ran at the agent's request, and what the agent only reported", Args: cli.Takes(1, 1),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			if file != "" {
				var png bytes.Buffer
				if err := client.Picture(ctx, &png, task.ID(args[0]), picture); err != nil {
					return err
				}
				return os.WriteFile(file, png.Bytes(), 0o600)
			}
			records, err := client.Evidence(ctx, task.ID(args[0]))
			if err != nil {
				return err
			}
			return c.Print(records, func() {
				if len(records) == 0 {
					cli.Say(c.Stderr, "The agent has recorded nothing. `drover checks show` has the checks that decide.")
				}
				printRecords(c, "Run by Drover, at the agent's request:", task.WitnessDrover, records)
				printRecords(c, "Reported by the agent, and not verified:", task.WitnessAgent, records)
			})
		}),
	}
	cmd.Flags().IntVar(&picture, "picture", 0, "the number of a screenshot to save")
	cmd.Flags().StringVar(&file, "out", "", "the PNG file to write")
	cmd.MarkFlagsRequiredTogether("picture", "out")
	cli.CompleteTasks(cmd, cli.AnyState)
	return c.JSONFlag(cmd)
}

func printRecords(c *cli.Invocation, heading string, by task.Witness, records []task.Evidence) {
	records = slices.DeleteFunc(slices.Clone(records), func(r task.Evidence) bool { return r.By != by })
	if len(records) > 0 {
		cli.Say(c.Stdout, "%s", heading)
	}
	for _, r := range records {
		var title string
		var details []string
		switch {
		case r.Check != nil:
			title = "Check " + r.Check.Name() + " " + r.Check.Ending()
			details = []string{r.Check.Output}
		case r.Page != nil:
			title = r.Page.Step
			details = r.Page.Remarks()
			if r.Page.URL != "" {
				title += " · " + r.Page.Place()
			}
			if r.Page.Picture {
				title += fmt.Sprintf(" · save it with --picture %d", r.Number)
			}
		case r.Claim != nil:
			title = r.Claim.Label()
			details = []string{r.Claim.Text}
		}
		cli.Say(c.Stdout, "  %d  attempt %d · %s", r.Number, r.Attempt, title)
		for _, detail := range details {
			if detail != "" {
				cli.Say(c.Stdout, "%s", cli.QuotedBlock(detail))
			}
		}
	}
}
