package asking

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/cmd/internal/cli/describe"
	"drover/convoy/api"
	"drover/convoy/task"
)

func answerCommand(c *cli.Invocation) *cobra.Command {
	var number int
	cmd := &cobra.Command{
		Use:   "answer TASK TEXT|-",
		Short: "Answer an agent's question",
		Long: "Answer an agent's question, and return. TEXT is any text, or the number of a choice; - reads it from stdin.\n" +
			"The answer reaches the turn that asked. If that has ended, it continues the task.",
		Args: cli.Takes(2, 2),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			text, err := c.ReadArg(args[1], task.MaxPrompt)
			if err != nil {
				return err
			}
			before, err := client.Task(ctx, task.ID(args[0]))
			if err != nil {
				return err
			}
			text = strings.TrimSpace(text)
			if choice, ok := choiceIn(text); ok && number == 0 && len(before.Questions) == 0 && len(before.Requests) > 0 {
				return decide(ctx, c, client, args[:1], api.Ruling{Choice: choice})
			}
			at := slices.IndexFunc(before.Questions, func(q task.Question) bool {
				return q.Number == number || number == 0 && len(before.Questions) == 1
			})
			if at >= 0 {
				number = before.Questions[at].Number
				text = before.Questions[at].Pick(text)
			}
			t, err := client.Answer(ctx, before.ID, api.Answer{Number: number, Text: text})
			if err != nil {
				return err
			}
			return printResponse(c, before.Task, t, "Answered: "+task.OneLine(text, 100))
		}),
	}
	cmd.Flags().IntVar(&number, "question", 0, "the number of the question, when several are open")
	cli.TakesText(cmd)
	return c.JSONFlag(cmd)
}

// choiceIn reads the words of the window's buttons.
func choiceIn(text string) (task.Choice, bool) {
	choice, ok := map[string]task.Choice{
		"allow": task.AllowOnce, "allow once": task.AllowOnce, "allow for task": task.AllowForTask, "allow for this task": task.AllowForTask, "deny": task.Deny,
		"allow for project": task.AllowForProject, "always for this project": task.AllowForProject,
	}[strings.ToLower(strings.ReplaceAll(text, "_", " "))]
	return choice, ok
}

func printResponse(c *cli.Invocation, before, t api.Task, what string) error {
	return c.Print(t, func() {
		cli.Say(c.Stdout, "%s", what)
		if t.Attempts > before.Attempts {
			cli.Say(c.Stdout, "Task %[1]s goes on as attempt %[2]d; `drover wait %[1]s` waits for the verdict.", t.ID, t.Attempts)
		}
		describe.PrintAsks(c.Stdout, t)
	})
}
