package local

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/convoy"
	"drover/convoy/api"
)

func doctorCommand(c *cli.Invocation) *cobra.Command {
	return c.JSONFlag(&cobra.Command{
		Use:   "doctor",
		Short: "Print what a bug report needs, with no secret",
		Args:  cli.Takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx := cmd.Context()
			home, err := api.DefaultHome()
			if err != nil {
				return err
			}
			diagnosis, problem := diagnose(ctx, home)
			if problem != nil {
				// An engine that will not start is when a report is needed most.
				diagnosis = convoy.Examine(ctx, home, os.Environ())
				diagnosis.Problem = problem.Error()
			}
			err = c.Print(diagnosis, func() { cli.Say(c.Stdout, "%s", strings.TrimSpace(diagnosis.String())) })
			return errors.Join(err, problem)
		},
	})
}

func diagnose(ctx context.Context, home api.Home) (api.Diagnosis, error) {
	client, err := cli.ConnectTo(ctx, home)
	if err != nil {
		return api.Diagnosis{}, err
	}
	defer client.Close()
	return client.Diagnose(ctx, os.Environ())
}
