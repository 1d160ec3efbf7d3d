package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"drover/convoy/api"
	"drover/convoy/task"
)

func (c *cli) convoyCommand() *cobra.Command {
	list := c.jsonFlag(&cobra.Command{
		Use: "list", Short: "List the convoys, newest first", Args: takes(0, 0),
		RunE: withEngine(func(ctx context.Context, client *api.Client, _ []string) error {
			convoys, err := client.Convoys(ctx, 0)
			if err != nil {
				return err
			}
			return c.print(convoys, func() {
				if len(convoys) == 0 {
					say(c.stderr, "There is no convoy yet. `drover run` with several --repo or --agent flags starts one.")
				}
				var rows [][]string
				for _, convoy := range convoys {
					rows = append(rows, []string{string(convoy.ID), task.OneLine(convoy.Title, 50), convoy.Progress.String()})
				}
				table(c.stdout, rows)
			})
		}),
	})
	show := c.onConvoy("show CONVOY", "Show the results side by side, and which have the same patch", func(_ context.Context, _ *api.Client, d api.ConvoyDetail) error {
		return c.print(d, func() {
			printResults(c.stdout, d)
			if next := nextConvoyCommand(d); next != "" {
				say(c.stdout, "Next: %s", next)
			}
		})
	})
	wait := c.onConvoy("wait CONVOY", "Wait for every task that is not held behind a canary", c.awaitConvoy)
	cmd := family("convoy", "Follow, review and land one prompt's work in many projects, or by many agents", list, show, wait, c.convoyStartCommand(), c.releaseCommand())
	cmd.AddCommand(c.stepCommands()...)
	return cmd
}

func (c *cli) onConvoy(use, short string, work func(context.Context, *api.Client, api.ConvoyDetail) error) *cobra.Command {
	return c.jsonFlag(&cobra.Command{
		Use: use, Short: short, Args: takes(1, 1),
		RunE: withEngine(func(ctx context.Context, client *api.Client, args []string) error {
			d, err := client.Convoy(ctx, task.ConvoyID(args[0]), true)
			if err != nil {
				return err
			}
			return work(ctx, client, d)
		}),
	})
}

func (c *cli) convoyStartCommand() *cobra.Command {
	var (
		preflight api.Preflight
		detach    bool
	)
	cmd := &cobra.Command{
		Use: "start FILE|-", Short: "Start just what `drover run --preflight --json` showed", Args: takes(1, 1),
		PreRunE: func(_ *cobra.Command, args []string) (err error) {
			in := c.stdin
			if args[0] != "-" {
				file, err := os.Open(args[0])
				if err != nil {
					return task.Refuse(task.CodeInvalid, "The preflight could not be read (%v); check the path.", err)
				}
				defer file.Close()
				in = file
			}
			if json.NewDecoder(asText(in)).Decode(&preflight) != nil || len(preflight.Frozen.Repos) == 0 {
				return task.Refuse(task.CodeInvalid, "That is not a preflight; give what `drover run --preflight --json` printed.")
			}
			return nil
		},
		RunE: withEngine(func(ctx context.Context, client *api.Client, _ []string) error {
			return c.launch(ctx, client, preflight, detach)
		}),
	}
	cmd.Flags().BoolVar(&detach, "detach", false, "print the tasks and return, without waiting for the verdicts")
	return c.jsonFlag(cmd)
}

func (c *cli) releaseCommand() *cobra.Command {
	var release api.Release
	cmd := c.onConvoy("release CONVOY", "Approve the canary, and start the other tasks", func(ctx context.Context, client *api.Client, d api.ConvoyDetail) error {
		convoy, err := client.ReleaseConvoy(ctx, d.ID, release)
		if err != nil {
			return err
		}
		return c.print(convoy, func() { say(c.stdout, "Released. `drover convoy wait %s` waits for the verdicts.", convoy.ID) })
	})
	cmd.Flags().BoolVar(&release.Unproven, "unproven", false, "release them although the canary is not ready")
	return cmd
}

func agentAndModel(t api.Task) string {
	return strings.TrimSpace(marked(t.Agent, t.Mode) + " " + t.Model)
}

func printResults(w io.Writer, d api.ConvoyDetail) {
	say(w, "Convoy %s  %s · %s", d.ID, d.Title, d.Progress)
	rows := [][]string{{"TASK", "PROJECT", "AGENT", "VERDICT", "CHECKS", "CHANGES", "TIME", "COST", "PATCH"}}
	var remarks, patches []string
	sharing := map[string]int{}
	for _, r := range d.Results {
		t, patch := r.Task, task.Clip(r.Patch, 8)
		if r.Reviewed {
			patch += " reviewed"
		}
		checks, changes, took, cost := "-", "-", "-", "-"
		if r.Seconds > 0 {
			changes, took, cost = describeStat(t.Stat), (time.Duration(r.Seconds+0.5) * time.Second).String(), strings.TrimPrefix(r.Cost(), "cost ")
			if !t.State.Active() {
				checks = strings.TrimPrefix(t.Checks.Label(), "checks ")
			}
		}
		rows = append(rows, []string{string(t.ID), filepath.Base(t.Repo), agentAndModel(t), headline(t), checks, changes, took, cost, patch})
		if t.Reason != "" || r.Problem != "" {
			remarks = append(remarks, fmt.Sprintf("%s: %s", t.ID, cmp.Or(r.Problem, t.Detail)))
		}
		if sharing[r.Patch]++; r.Patch != "" && sharing[r.Patch] == 2 {
			patches = append(patches, r.Patch)
		}
	}
	table(w, rows)
	for _, patch := range patches {
		remarks = append(remarks, fmt.Sprintf("%d tasks have the same patch, %.8s.", sharing[patch], patch))
	}
	for _, s := range d.Skipped {
		remarks = append(remarks, fmt.Sprintf("Left out %s: %s", strings.TrimSpace(s.Repo+" "+string(s.Agent)), s.Problem))
	}
	for _, remark := range remarks {
		say(w, "%s", remark)
	}
}

func nextConvoyCommand(d api.ConvoyDetail) string {
	at := slices.IndexFunc(d.Results, func(r api.Result) bool { return r.Task.State == task.Ready && r.Patch != "" })
	switch p := d.Progress; {
	case d.Held() && d.Results[0].Task.State == task.Ready:
		return fmt.Sprintf("drover diff %s, then drover convoy release %s", d.Canary, d.ID)
	case p.Working > 0:
		return "drover convoy wait " + string(d.ID)
	case slices.ContainsFunc(d.Results, func(r api.Result) bool { return r.Task.Plan != nil }):
		return "drover plan show TASK, then drover plan approve TASK"
	case d.Race && p.Ready+p.Failed > 1 && at >= 0:
		return fmt.Sprintf("drover diff TASK, then drover convoy keep %s TASK", d.ID)
	case at >= 0:
		return fmt.Sprintf("drover diff %s, then drover convoy merge %s --patch %.8s", d.Results[at].Task.ID, d.ID, d.Results[at].Patch)
	case p.Failed > 0:
		return "drover convoy retry " + string(d.ID)
	}
	return ""
}
