package setup

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/cmd/internal/cli/describe"
	"drover/convoy/api"
	"drover/convoy/task"
)

func serviceCommand(c *cli.Invocation) *cobra.Command {
	control := func(use, short string, act func(*api.Client, context.Context, task.ID) (api.Service, error)) *cobra.Command {
		return c.JSONFlag(&cobra.Command{
			Use: use, Short: short, Args: cli.Takes(1, 1),
			RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
				service, err := act(client, ctx, task.ID(args[0]))
				if err != nil {
					return err
				}
				return c.Print(service, func() { printService(c, service) })
			}),
		})
	}
	start := control("start TASK", "Start the run command, with a free port in PORT", (*api.Client).StartService)
	cli.PerProject(start)
	return cli.Family("service", "Start, stop and read the project's run command in a task's worktree",
		start,
		control("stop TASK", "End the run command and all that it started", (*api.Client).StopService),
		serviceLogCommand(c))
}

func printService(c *cli.Invocation, service api.Service) {
	if service.Outcome == task.OutcomeRunning {
		cli.Say(c.Stdout, "%s is running, with PORT=%d: %s", service.Name(), service.Port, service.URL)
	} else {
		cli.Say(c.Stdout, "%s %s.", service.Name(), service.Ending())
	}
}

func serviceLogCommand(c *cli.Invocation) *cobra.Command {
	var follow bool
	cmd := &cobra.Command{
		Use:   "log TASK",
		Short: "Print the end of the run command's output",
		Args:  cli.Takes(1, 1),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			for follower := new(describe.OutputFollower); ; time.Sleep(describe.FollowPause) {
				commands, err := client.CommandOutput(ctx, task.ID(args[0]))
				service := commands.Service
				switch {
				case err != nil:
					return err
				case service == nil:
					return task.Refuse(task.CodeWrongState, "The run command has not been started; start it with `drover service start %s`.", args[0])
				case !c.AsJSON:
					follower.Print(c.Stdout, service.Execution)
				}
				if !follow || service.Outcome != task.OutcomeRunning {
					return c.Print(service, func() { printService(c, *service) })
				}
			}
		}),
	}
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "go on printing until the command ends")
	return c.JSONFlag(cmd)
}
