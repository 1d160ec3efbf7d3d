package review

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/cmd/internal/cli/describe"
	"drover/convoy/api"
	"drover/convoy/task"
)

func opinionCommand(c *cli.Invocation) *cobra.Command {
	var (
		request           api.NewOpinion
		timeout           time.Duration
		detach, stop, raw bool
	)
	cmd := &cobra.Command{
		Use:   "opinion TASK [--agent ID [flags] [FOCUS]]",
		Short: "Have another agent review a task's changes; its findings become comments",
		Long: "Have another agent review a task's changes in a throwaway copy, and wait for it. Its findings become comments,\n" +
			"which go to the task's agent once you accept them. FOCUS says what to look at most.\n" +
			"Without --agent, wait for the newest opinion and show it.\n" + cli.ExitHelp,
		Args: cli.Takes(1, 2),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) (err error) {
			id := task.ID(args[0])
			request.Focus = cli.ArgOr(args, 1, "")
			request.TimeoutSeconds = timeout.Seconds()
			var o api.Opinion
			switch asks := request != (api.NewOpinion{}) || detach; {
			case asks && (stop || raw):
				return task.Refuse(task.CodeInvalid, "--stop and --raw are about the newest opinion, and take no other option.")
			case raw:
				return client.OpinionStdout(ctx, c.ExactOutput(), id, 0)
			case stop:
				if o, err = client.StopOpinion(ctx, id); err != nil {
					return err
				}
				return c.Print(o, func() { cli.Say(c.Stdout, "%s", describe.Opinion(o)) })
			case asks:
				if o, err = client.AskOpinion(ctx, id, request); err != nil {
					return err
				}
				if detach {
					return c.Print(o, func() { cli.Say(c.Stdout, "%s", describe.Opinion(o)) })
				}
				cli.Say(c.Stderr, "Task %s, second opinion %d, by %s", o.Task, o.Number, o.Agent)
			}
			return awaitOpinion(ctx, c, client, id, o.Number)
		}),
	}
	flags := cmd.Flags()
	flags.StringVar((*string)(&request.Agent), "agent", "", "the reviewing agent's id")
	flags.StringVar(&request.Account, "account", "", "a named account (the CLI's own sign-in)")
	flags.StringVar(&request.Model, "model", "", "the model, as the agent names it")
	flags.StringVar(&request.Effort, "effort", "", "the reasoning effort, such as low or high")
	flags.DurationVar(&timeout, "timeout", 0, "the time limit (30m)")
	flags.BoolVar(&detach, "detach", false, "return without waiting for the verdict")
	flags.BoolVar(&stop, "stop", false, "end the opinion that is under way")
	flags.BoolVar(&raw, "raw", false, "print the newest opinion's own stdout, which drover verify can read")
	return c.JSONFlag(cmd)
}

func awaitOpinion(ctx context.Context, c *cli.Invocation, client *api.Client, id task.ID, number int) error {
	var o api.Opinion
	err := cli.WaitAcrossRestart(ctx, client, id, func(client *api.Client) (err error) {
		o, err = client.WaitOpinion(ctx, id, number)
		return err
	})
	if err != nil && ctx.Err() != nil {
		return errors.New("no longer waiting, but the review goes on; `drover opinion " + string(id) + "` waits again, and with --stop ends it")
	}
	if err != nil {
		return err
	}
	err = c.Print(o, func() {
		if result := strings.TrimSpace(task.Unstyled(o.Result)); result != "" {
			cli.Say(c.Stdout, "%s", result)
		}
	})
	cli.Say(c.Stderr, "%s · %s", describe.Opinion(o), o.Usage)
	if err == nil && o.State != task.Ready {
		return cli.ErrAttention
	}
	return err
}
