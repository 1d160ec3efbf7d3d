package setup

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/convoy/api"
	"drover/convoy/task"
)

// inquiryCommand is a command that asks a CLI about itself.
func inquiryCommand[T any](c *cli.Invocation, use, short string, ask func(*api.Client, context.Context, task.AgentID, api.Inquiry) (T, error), asText func(T)) *cobra.Command {
	var inquiry api.Inquiry
	cmd := &cobra.Command{
		Use:   use,
		Short: short,
		Args:  cli.Takes(1, 1),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			answer, err := ask(client, ctx, task.AgentID(args[0]), inquiry)
			if err != nil {
				return err
			}
			return c.Print(answer, func() { asText(answer) })
		}),
	}
	cmd.Flags().StringVar(&inquiry.Account, "account", "", "a named account (the CLI's own sign-in)")
	cmd.Flags().BoolVar(&inquiry.Refresh, "refresh", false, "ask the CLI again")
	return c.JSONFlag(cmd)
}

func modelsCommand(c *cli.Invocation) *cobra.Command {
	return inquiryCommand(c, "models ID", "List the models that an agent offers", (*api.Client).Models, func(m api.Models) {
		if m.Note != "" {
			cli.Say(c.Stderr, "%s", m.Note)
		} else {
			rows := [][]string{{"MODEL", "NAME", "EFFORTS"}}
			for _, model := range m.Models {
				rows = append(rows, []string{model.ID, model.Label, strings.Join(model.Efforts, ", ")})
			}
			cli.Table(c.Stdout, rows)
		}
		if m.Current != "" {
			cli.Say(c.Stderr, "The CLI's own setting: %s", strings.TrimSpace(m.Current+" "+m.CurrentEffort))
		}
	})
}

func quotaCommand(c *cli.Invocation) *cobra.Command {
	return inquiryCommand(c, "quota ID", "Show what is left of an agent's plan", (*api.Client).Quota, func(q api.Quota) {
		if len(q.Limits) > 0 {
			rows := [][]string{{"MODELS", "WINDOW", "LEFT", "RESETS"}}
			for _, limit := range q.Limits {
				left := "unknown"
				if limit.LeftPercent != nil {
					left = fmt.Sprintf("%.4g%%", *limit.LeftPercent)
				}
				rows = append(rows, []string{limit.Group, limit.Window, left, cli.LocalTime(limit.ResetsAt)})
			}
			cli.Table(c.Stdout, rows)
			if q.Source == api.QuotaTurn {
				cli.Say(c.Stderr, "As a turn reported at %s.", cli.LocalTime(q.Seen))
			} else {
				cli.Say(c.Stderr, "As of %s.", cli.LocalTime(q.Seen))
			}
		}
		if q.Note != "" {
			cli.Say(c.Stderr, "%s", q.Note)
		}
	})
}
