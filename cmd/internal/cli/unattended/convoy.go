package unattended

import (
	"context"
	"encoding/json"
	"os"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/cmd/internal/cli/describe"
	"drover/cmd/internal/cli/turns"
	"drover/convoy/api"
	"drover/convoy/task"
)

func convoyCommand(c *cli.Invocation) *cobra.Command {
	list := c.JSONFlag(&cobra.Command{
		Use: "list", Short: "List the convoys, newest first", Args: cli.Takes(0, 0),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, _ []string) error {
			convoys, err := client.Convoys(ctx, 0)
			if err != nil {
				return err
			}
			return c.Print(convoys, func() {
				if len(convoys) == 0 {
					cli.Say(c.Stderr, "There is no convoy yet. `drover run` with several --repo or --agent flags starts one.")
				}
				var rows [][]string
				for _, convoy := range convoys {
					rows = append(rows, []string{string(convoy.ID), task.OneLine(convoy.Title, 50), convoy.Progress.String()})
				}
				cli.Table(c.Stdout, rows)
			})
		}),
	})
	show := onConvoy(c, "show CONVOY", "Show the results side by side, and which have the same patch", func(_ context.Context, _ *api.Client, d api.ConvoyDetail) error {
		return c.Print(d, func() {
			describe.PrintConvoy(c.Stdout, d)
			if next := describe.NextConvoyCommand(d); next != "" {
				cli.Say(c.Stdout, "Next: %s", next)
			}
		})
	})
	wait := onConvoy(c, "wait CONVOY", "Wait for every task that is not held behind a canary", func(ctx context.Context, client *api.Client, d api.ConvoyDetail) error {
		return turns.AwaitConvoy(ctx, c, client, d)
	})
	cmd := cli.Family("convoy", "Follow, review and land one prompt's work in many projects, or by many agents", list, show, wait, convoyStartCommand(c), releaseCommand(c))
	cmd.AddCommand(stepCommands(c)...)
	cli.TakesText(cmd)
	return cmd
}

func onConvoy(c *cli.Invocation, use, short string, work func(context.Context, *api.Client, api.ConvoyDetail) error) *cobra.Command {
	return c.JSONFlag(&cobra.Command{
		Use: use, Short: short, Args: cli.Takes(1, 1),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			d, err := client.Convoy(ctx, task.ConvoyID(args[0]), true)
			if err != nil {
				return err
			}
			return work(ctx, client, d)
		}),
	})
}

func convoyStartCommand(c *cli.Invocation) *cobra.Command {
	var (
		preflight api.Preflight
		detach    bool
	)
	cmd := &cobra.Command{
		Use: "start FILE|-", Short: "Start just what `drover run --preflight --json` showed", Args: cli.Takes(1, 1),
		PreRunE: func(_ *cobra.Command, args []string) (err error) {
			in := c.Stdin
			if args[0] != "-" {
				file, err := os.Open(args[0])
				if err != nil {
					return task.Refuse(task.CodeInvalid, "The preflight could not be read (%v); check the path.", err)
				}
				defer file.Close()
				in = file
			}
			if json.NewDecoder(cli.DecodeText(in)).Decode(&preflight) != nil || len(preflight.Frozen.Repos) == 0 {
				return task.Refuse(task.CodeInvalid, "That is not a preflight; give what `drover run --preflight --json` printed.")
			}
			return nil
		},
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, _ []string) error {
			return turns.StartConvoy(ctx, c, client, preflight, detach)
		}),
	}
	cmd.Flags().BoolVar(&detach, "detach", false, "print the tasks and return, without waiting for the verdicts")
	return c.JSONFlag(cmd)
}

func releaseCommand(c *cli.Invocation) *cobra.Command {
	var release api.Release
	cmd := onConvoy(c, "release CONVOY", "Approve the canary, and start the other tasks", func(ctx context.Context, client *api.Client, d api.ConvoyDetail) error {
		convoy, err := client.ReleaseConvoy(ctx, d.ID, release)
		if err != nil {
			return err
		}
		return c.Print(convoy, func() { cli.Say(c.Stdout, "Released. `drover convoy wait %s` waits for the verdicts.", convoy.ID) })
	})
	cmd.Flags().BoolVar(&release.Unproven, "unproven", false, "release them although the canary is not ready")
	return cmd
}
