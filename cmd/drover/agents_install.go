package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"drover/convoy/api"
	"drover/convoy/task"
)

func (c *cli) installCommand(verb, short string) *cobra.Command {
	var yes, dryRun bool
	cmd := &cobra.Command{
		Use: verb + " ID", Short: short, Args: takes(1, 1),
		RunE: withEngine(func(ctx context.Context, client *api.Client, args []string) error {
			id := task.AgentID(args[0])
			plan, err := client.InstallPlan(ctx, id)
			switch {
			case err != nil:
				return err
			case plan.Update && verb == "install":
				return task.Refuse(task.CodeWrongState, "%[1]s is installed already; `drover agents update %[1]s` updates it.", id)
			case !plan.Update && verb == "update":
				return task.Refuse(task.CodeWrongState, "No working copy of %[1]s was found; `drover agents install %[1]s` installs one.", id)
			case dryRun:
				return c.print(plan, func() { say(c.stdout, "%s\n  %s", plan.Promise(), plan.Subject()) })
			}
			say(c.stderr, "%s\n  %s", plan.Promise(), plan.Subject())
			if !yes && !c.agrees(ctx, plan.Verb()+"?") {
				return task.Refuse(task.CodeUnapproved, "Nothing was run; confirm with --yes.")
			}
			return c.install(ctx, client, id, plan)
		}),
	}
	cmd.Flags().BoolVar(&yes, "yes", false, "do not ask")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "only print what would be done")
	return c.jsonFlag(cmd)
}

// install prints the output as it comes. An interrupt stops the installer.
func (c *cli) install(ctx context.Context, client *api.Client, id task.AgentID, plan task.InstallPlan) error {
	state, err := client.Install(ctx, id, plan)
	for err == nil && state.Outcome == task.OutcomeRunning {
		seen := state.Printed()
		if state, err = client.Installation(ctx, id, seen); err == nil && state.Printed() > seen {
			fmt.Fprint(c.stderr, plain(state.Output[max(seen-state.Cut, 0):]))
		}
	}
	if ctx.Err() != nil {
		return errors.Join(errors.New("The installation was stopped."), client.StopInstall(context.WithoutCancel(ctx), id))
	}
	if err != nil {
		return err
	}
	if state.Outcome != task.OutcomePassed {
		return errors.Join(c.print(state, func() {}), errors.New(state.Summary))
	}
	return c.print(state, func() { say(c.stdout, "%s", state.Summary) })
}
