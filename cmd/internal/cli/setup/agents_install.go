package setup

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/convoy/api"
	"drover/convoy/task"
)

func installAgentCommand(c *cli.Invocation) *cobra.Command {
	cmd := &cobra.Command{Use: "install ID", Short: "Install an agent with its maker's own command, which is shown first"}
	return runsInstaller(c, cmd, func(id task.AgentID, plan task.InstallPlan) error {
		if plan.Update {
			return task.Refuse(task.CodeWrongState, "%[1]s is installed already; `drover agents update %[1]s` updates it.", id)
		}
		return nil
	})
}

func updateAgentCommand(c *cli.Invocation) *cobra.Command {
	cmd := &cobra.Command{Use: "update ID", Short: "Update an agent in the way that it was installed, which is shown first"}
	return runsInstaller(c, cmd, func(id task.AgentID, plan task.InstallPlan) error {
		if !plan.Update {
			return task.Refuse(task.CodeWrongState, "No working copy of %[1]s was found; `drover agents install %[1]s` installs one.", id)
		}
		return nil
	})
}

// runsInstaller makes cmd show the engine's plan for an agent and carry it out, unless check refuses the plan.
func runsInstaller(c *cli.Invocation, cmd *cobra.Command, check func(task.AgentID, task.InstallPlan) error) *cobra.Command {
	var yes, dryRun bool
	cmd.Args = cli.Takes(1, 1)
	cmd.RunE = cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
		id := task.AgentID(args[0])
		plan, err := client.InstallPlan(ctx, id)
		if err != nil {
			return err
		}
		if err := check(id, plan); err != nil {
			return err
		}
		if dryRun {
			return c.Print(plan, func() { cli.Say(c.Stdout, "%s\n  %s", plan.Promise(), plan.Subject()) })
		}
		cli.Say(c.Stderr, "%s\n  %s", plan.Promise(), plan.Subject())
		if !yes && !c.Confirm(ctx, plan.Verb()+"?") {
			return task.Refuse(task.CodeUnapproved, "Nothing was run; confirm with --yes.")
		}
		return install(ctx, c, client, id, plan)
	})
	cmd.Flags().BoolVar(&yes, "yes", false, "do not ask")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "only print what would be done")
	return c.JSONFlag(cmd)
}

// install prints the output as it comes. An interrupt stops the installer.
func install(ctx context.Context, c *cli.Invocation, client *api.Client, id task.AgentID, plan task.InstallPlan) error {
	state, err := client.Install(ctx, id, plan)
	for err == nil && state.Outcome == task.OutcomeRunning {
		seen := state.Printed()
		if state, err = client.Installation(ctx, id, seen); err == nil && state.Printed() > seen {
			fmt.Fprint(c.Stderr, cli.Plain(state.Output[max(seen-state.Cut, 0):]))
		}
	}
	if ctx.Err() != nil {
		return errors.Join(errors.New("The installation was stopped."), client.StopInstall(context.WithoutCancel(ctx), id))
	}
	if err != nil {
		return err
	}
	if state.Outcome != task.OutcomePassed {
		return errors.Join(c.Print(state, func() {}), errors.New(state.Summary))
	}
	return c.Print(state, func() { cli.Say(c.Stdout, "%s", state.Summary) })
}
