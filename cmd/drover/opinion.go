package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"drover/convoy/api"
	"drover/convoy/task"
)

func (c *cli) opinionCommand() *cobra.Command {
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
			"Without --agent, wait for the newest opinion and show it.\n" + exitHelp,
		Args: takes(1, 2),
		RunE: withEngine(func(ctx context.Context, client *api.Client, args []string) (err error) {
			id := task.ID(args[0])
			request.Focus, request.TimeoutSeconds = argOr(args, 1, ""), timeout.Seconds()
			var o api.Opinion
			switch asks := request != (api.NewOpinion{}) || detach; {
			case asks && (stop || raw):
				return task.Refuse(task.CodeInvalid, "--stop and --raw are about the newest opinion, and take no other option.")
			case raw:
				return client.OpinionStdout(ctx, c.exact(), id, 0)
			case stop:
				if o, err = client.StopOpinion(ctx, id); err != nil {
					return err
				}
				return c.print(o, func() { say(c.stdout, "%s", describeOpinion(o)) })
			case asks:
				if o, err = client.AskOpinion(ctx, id, request); err != nil {
					return err
				}
				if detach {
					return c.print(o, func() { say(c.stdout, "%s", describeOpinion(o)) })
				}
				say(c.stderr, "Task %s, second opinion %d, by %s", o.Task, o.Number, o.Agent)
			}
			return c.awaitOpinion(ctx, client, id, o.Number)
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
	return c.jsonFlag(cmd)
}

func (c *cli) awaitOpinion(ctx context.Context, client *api.Client, id task.ID, number int) error {
	var o api.Opinion
	err := surviving(ctx, client, id, func(client *api.Client) (err error) {
		o, err = client.WaitOpinion(ctx, id, number)
		return err
	})
	if err != nil && ctx.Err() != nil {
		return errors.New("no longer waiting, but the review goes on; `drover opinion " + string(id) + "` waits again, and with --stop ends it")
	}
	if err != nil {
		return err
	}
	err = c.print(o, func() {
		if result := strings.TrimSpace(task.Unstyled(o.Result)); result != "" {
			say(c.stdout, "%s", result)
		}
	})
	say(c.stderr, "%s · %s", describeOpinion(o), o.Usage)
	if err == nil && o.State != task.Ready {
		return errAttention
	}
	return err
}

func describeOpinion(o api.Opinion) string { return fmt.Sprintf("%s: %s", o.Agent, o.Summary()) }
