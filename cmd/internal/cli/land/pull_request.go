package land

import (
	"context"
	"io"
	"os"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/cmd/internal/cli/turns"
	"drover/convoy/api"
	"drover/convoy/task"
)

func pullCommand(c *cli.Invocation) *cobra.Command {
	return cli.Family("pr", "Open a task's pull request, follow it, and send its feedback to the agent", pullOpenCommand(c), pullShowCommand(c), pullFixCommand(c))
}

func pullOpenCommand(c *cli.Invocation) *cobra.Command {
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
				body, err = io.ReadAll(c.Stdin)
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
	cmd.Flags().StringVar(&pull.To, "to", "", "the repository to open it in, as a remote or owner/name (the default of gh or glab, or else upstream)")
	cmd.Flags().BoolVar(&pull.Draft, "draft", false, "open it as a draft")
	pushes(c, cmd, &api.Push{PullRequest: &pull})
	cli.PerProject(cmd)
	return cmd
}

func pullShowCommand(c *cli.Invocation) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "show TASK",
		Short: "Ask the forge for the state, the checks and new comments",
		Args:  cli.Takes(1, 1),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			report, err := client.RefreshPullRequest(ctx, task.ID(args[0]))
			if err != nil {
				return err
			}
			return c.Print(report, func() {
				cli.Say(c.Stdout, "%s · %s\n%s", report.Name(), report.Summary(), report.URL)
				var rows [][]string
				for _, check := range report.Checks {
					rows = append(rows, []string{string(check.Result), check.Name, check.URL})
				}
				cli.Table(c.Stdout, rows)
				if gaps := report.Gaps(); gaps != "" {
					cli.Say(c.Stdout, "%s", gaps)
				}
				for _, comment := range report.Comments {
					cli.Say(c.Stdout, "\nComment %d by %s %s\n%s", comment.ID, comment.Author.Name, comment.Place(), comment.Text)
				}
			})
		}),
	}
	cli.PerProject(cmd)
	return c.JSONFlag(cmd)
}

func pullFixCommand(c *cli.Invocation) *cobra.Command {
	var feedback api.Feedback
	cmd := &cobra.Command{
		Use:   "fix TASK...",
		Short: "Send failed checks and reviewers' comments to the agent, and wait for the verdict",
		Long:  "Send failed checks and reviewers' comments to the agent, and wait for the verdict. Nothing is pushed.\n" + cli.ExitHelp,
	}
	turns.StartsTurns(c, cmd, func(ctx context.Context, client *api.Client, id task.ID) (api.Task, error) {
		return client.SendFeedback(ctx, id, feedback)
	})
	cmd.Flags().IntSliceVar(&feedback.Comments, "comments", nil, "accept and send these comments, by the numbers that pr show gives")
	cmd.PreRunE = func(_ *cobra.Command, args []string) error {
		if len(args) > 1 && feedback.Comments != nil {
			return task.Refuse(task.CodeInvalid, "The numbers of --comments are those of one pull request; name one task, or leave the flag out.")
		}
		return nil
	}
	cli.PerProjectOfEach(cmd)
	return cmd
}
