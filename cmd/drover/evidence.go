package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"drover/convoy/api"
	"drover/convoy/task"
)

func (c *cli) evidenceCommand() *cobra.Command {
	var picture int
	var file string
	cmd := &cobra.Command{
		Use: "evidence TASK [--picture N --out FILE]", Short: "Show what Drover ran at the agent's request, and what the agent only reported", Args: takes(1, 1),
		RunE: withEngine(func(ctx context.Context, client *api.Client, args []string) error {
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
			return c.print(records, func() {
				if len(records) == 0 {
					say(c.stderr, "The agent has recorded nothing. `drover checks show` has the checks that decide.")
				}
				c.printRecords("Run by Drover, at the agent's request:", task.WitnessDrover, records)
				c.printRecords("Reported by the agent, and not verified:", task.WitnessAgent, records)
			})
		}),
	}
	cmd.Flags().IntVar(&picture, "picture", 0, "the number of a screenshot to save")
	cmd.Flags().StringVar(&file, "out", "", "the PNG file to write")
	cmd.MarkFlagsRequiredTogether("picture", "out")
	return c.jsonFlag(cmd)
}

func (c *cli) printRecords(heading string, by task.Witness, records []task.Evidence) {
	records = slices.DeleteFunc(slices.Clone(records), func(r task.Evidence) bool { return r.By != by })
	if len(records) > 0 {
		say(c.stdout, "%s", heading)
	}
	for _, r := range records {
		var title string
		var details []string
		switch {
		case r.Check != nil:
			title, details = "Check "+r.Check.Name()+" "+r.Check.Ending(), []string{r.Check.Output}
		case r.Page != nil:
			title, details = r.Page.Step, r.Page.Remarks()
			if r.Page.URL != "" {
				title += " · " + r.Page.Place()
			}
			if r.Page.Picture {
				title += fmt.Sprintf(" · save it with --picture %d", r.Number)
			}
		case r.Claim != nil:
			title, details = r.Claim.Label(), []string{r.Claim.Text}
		}
		say(c.stdout, "  %d  attempt %d · %s", r.Number, r.Attempt, title)
		for _, detail := range details {
			if detail != "" {
				say(c.stdout, "%s", quotedBlock(detail))
			}
		}
	}
}
