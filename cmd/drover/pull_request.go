package main

import (
	"context"
	"io"
	"os"

	"github.com/spf13/cobra"

	"drover/convoy/api"
	"drover/convoy/task"
)

func (c *cli) pullCommand() *cobra.Command {
	return family("pr", "Open a task's pull request, follow it, and send its feedback to the agent", c.pullOpenCommand(), c.pullShowCommand(), c.pullFixCommand())
}

func (c *cli) pullOpenCommand() *cobra.Command {
	var (
		pull     api.NewPullRequest
		bodyFile string
	)
	cmd := &cobra.Command{
		Use:   "open TASK",
		Short: "Push, and open a pull request with gh or glab, or else print the compare page",
		PreRunE: func(*cobra.Command, []string) (err error) {
			var body []byte
			switch bodyFile {
			case "":
				return nil
			case "-":
				body, err = io.ReadAll(c.stdin)
			default:
				body, err = os.ReadFile(bodyFile)
			}
			if err != nil {
				return task.Refuse(task.CodeInvalid, "The description could not be read (%v); check --body-file.", err)
			}
			pull.Body = new(string(body))
			return nil
		},
	}
	cmd.Flags().StringVar(&pull.Title, "title", "", "the title (the task's)")
	cmd.Flags().StringVar(&bodyFile, "body-file", "", "a file with the description, or - for stdin (the agent's result, with secrets masked)")
	cmd.Flags().StringVar(&pull.Into, "into", "", "the branch to propose it for (the one that the task started from)")
	cmd.Flags().BoolVar(&pull.Draft, "draft", false, "open it as a draft")
	return c.pushing(cmd, &api.Push{PullRequest: &pull})
}

func (c *cli) pullShowCommand() *cobra.Command {
	return c.jsonFlag(&cobra.Command{
		Use:   "show TASK",
		Short: "Ask the forge for the state, the checks and new comments",
		Args:  takes(1, 1),
		RunE: withEngine(func(ctx context.Context, client *api.Client, args []string) error {
			report, err := client.RefreshPullRequest(ctx, task.ID(args[0]))
			if err != nil {
				return err
			}
			return c.print(report, func() {
				say(c.stdout, "%s · %s\n%s", report.Name(), report.Summary(), report.URL)
				var rows [][]string
				for _, check := range report.Checks {
					rows = append(rows, []string{string(check.Result), check.Name, check.URL})
				}
				table(c.stdout, rows)
				for _, comment := range report.Comments {
					say(c.stdout, "\nComment %d by %s %s\n%s", comment.ID, comment.Author.Name, comment.Place(), comment.Text)
				}
			})
		}),
	})
}

func (c *cli) pullFixCommand() *cobra.Command {
	var (
		feedback api.Feedback
		detach   bool
	)
	cmd := &cobra.Command{
		Use:   "fix TASK",
		Short: "Send failed checks and reviewers' comments to the agent, and wait for the verdict",
		Long:  "Send failed checks and reviewers' comments to the agent, and wait for the verdict. Nothing is pushed.\n" + exitHelp,
		Args:  takes(1, 1),
		RunE: withEngine(func(ctx context.Context, client *api.Client, args []string) error {
			t, err := client.SendFeedback(ctx, task.ID(args[0]), feedback)
			if err != nil {
				return err
			}
			return c.finishTurn(ctx, client, t, detach)
		}),
	}
	cmd.Flags().IntSliceVar(&feedback.Comments, "comments", nil, "accept and send these comments, by the numbers that pr show gives")
	detachFlag(cmd, &detach)
	return c.jsonFlag(cmd)
}
