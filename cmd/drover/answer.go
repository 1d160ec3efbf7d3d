package main

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"drover/convoy/api"
	"drover/convoy/task"
)

func (c *cli) answerCommand() *cobra.Command {
	var number int
	cmd := &cobra.Command{
		Use:   "answer TASK TEXT|-",
		Short: "Answer an agent's question",
		Long: "Answer an agent's question, and return. TEXT is any text, or the number of a choice; - reads it from stdin.\n" +
			"The answer reaches the turn that asked. If that has ended, it continues the task.",
		Args: takes(2, 2),
		RunE: withEngine(func(ctx context.Context, client *api.Client, args []string) error {
			text, err := c.readArg(args[1], task.MaxPrompt)
			if err != nil {
				return err
			}
			before, err := client.Task(ctx, task.ID(args[0]))
			if err != nil {
				return err
			}
			text = strings.TrimSpace(text)
			if choice, ok := choiceIn(text); ok && number == 0 && len(before.Questions) == 0 && len(before.Requests) > 0 {
				return c.decide(ctx, client, args[:1], choice)
			}
			at := slices.IndexFunc(before.Questions, func(q task.Question) bool {
				return q.Number == number || number == 0 && len(before.Questions) == 1
			})
			if at >= 0 {
				number, text = before.Questions[at].Number, before.Questions[at].Pick(text)
			}
			t, err := client.Answer(ctx, before.ID, api.Answer{Number: number, Text: text})
			if err != nil {
				return err
			}
			return c.printResponse(before.Task, t, "Answered: "+task.OneLine(text, 100))
		}),
	}
	cmd.Flags().IntVar(&number, "question", 0, "the number of the question, when several are open")
	return c.jsonFlag(cmd)
}

// choiceIn reads the words of the window's buttons.
func choiceIn(text string) (task.Choice, bool) {
	choice, ok := map[string]task.Choice{
		"allow": task.AllowOnce, "allow once": task.AllowOnce, "allow for task": task.AllowForTask, "allow for this task": task.AllowForTask, "deny": task.Deny,
	}[strings.ToLower(strings.ReplaceAll(text, "_", " "))]
	return choice, ok
}

func (c *cli) printResponse(before, t api.Task, what string) error {
	return c.print(t, func() {
		say(c.stdout, "%s", what)
		if t.Attempts > before.Attempts {
			say(c.stdout, "Task %[1]s goes on as attempt %[2]d; `drover wait %[1]s` waits for the verdict.", t.ID, t.Attempts)
		}
		printAsks(c.stdout, t)
	})
}
