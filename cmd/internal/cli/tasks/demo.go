package tasks

import (
	"context"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/cmd/internal/cli/describe"
	"drover/cmd/internal/cli/turns"
	"drover/convoy/api"
	"drover/convoy/task"
)

func demoCommand(c *cli.Invocation) *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Run the sample task with the scripted practice agent; no CLI or key is needed",
		Args:  cli.Takes(0, 0),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, _ []string) error {
			sample, err := client.AddSample(ctx)
			if err != nil {
				return err
			}
			t, err := client.CreateTask(ctx, api.NewTask{Options: task.Options{Agent: api.PracticeAgent}, Repo: sample.Project.Path, Prompt: sample.Prompt})
			if err != nil {
				return err
			}
			cli.Say(c.Stdout, "The practice agent is scripted and calls no model. Its process, its change and its validation are real.")
			cli.Say(c.Stdout, "It works on the sample project in its own worktree, %s\n", t.Worktree)
			log := turns.LogPrinter{Out: c.Stdout}
			if t, err = log.Follow(ctx, client, t.ID); err != nil {
				return err
			}
			if err := client.Patch(ctx, c.ExactOutput(), t.ID); err != nil {
				return err
			}
			detail, err := client.Task(ctx, t.ID)
			if err != nil {
				return err
			}
			cli.Say(c.Stdout, "\nEvidence")
			describe.PrintEvidence(c.Stdout, detail.History[0].Verdict.Evidence)
			cli.Say(c.Stdout, "")
			describe.PrintOutcome(c.Stdout, t)
			return cli.RequireReady(t)
		}),
	}
}
