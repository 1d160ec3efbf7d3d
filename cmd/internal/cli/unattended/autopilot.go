package unattended

import (
	"context"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/cmd/internal/cli/describe"
	"drover/convoy/api"
	"drover/convoy/task"
)

func autopilotCommand(c *cli.Invocation) *cobra.Command {
	return cli.Family("autopilot", "Switch the autopilot of tasks that exist on or off",
		autopilotSwitch(c, true, "Have Drover see tasks through by itself; failed checks run again"),
		autopilotSwitch(c, false, "Take tasks off autopilot; a turn that is queued or running goes on"))
}

func autopilotSwitch(c *cli.Invocation, on bool, short string) *cobra.Command {
	cmd := &cobra.Command{
		Use:   describe.OnOrOff(on) + " TASK...",
		Short: short,
		Long:  short + ".\n" + cli.SeveralHelp,
		Args:  cli.Takes(1, -1),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			set := func(id task.ID) (api.Task, error) { return client.SetAutopilot(ctx, id, api.AutopilotChoice{On: on}) }
			return cli.ForEachTask(ctx, c, client, args, set, func(t api.Task) {
				cli.Say(c.Stdout, "%s  Autopilot %s · %s", t.ID, describe.OnOrOff(on), describe.Headline(t))
			})
		}),
	}
	cli.CompleteTasks(cmd, func(s task.State) bool { return !s.Closed() })
	return c.JSONFlag(cmd)
}
