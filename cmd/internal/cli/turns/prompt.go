package turns

import (
	"context"

	"drover/cmd/internal/cli"
	"drover/convoy/api"
	"drover/convoy/task"
)

// PromptSources are the flags that write the start of a prompt.
type PromptSources struct{ Template, Issue string }

// ComposePrompt joins the issue, the template and the typed text. It shows the
// issue's part, which the user did not write.
func ComposePrompt(ctx context.Context, c *cli.Invocation, client *api.Client, from PromptSources, repo, typed string) (string, error) {
	var prompt string
	if from.Template != "" {
		t, err := client.Template(ctx, from.Template)
		if err != nil {
			return "", err
		}
		prompt = t.Prompt
	}
	if from.Issue != "" {
		issue, err := client.Issue(ctx, repo, from.Issue)
		if err != nil {
			return "", err
		}
		cli.Say(c.Stderr, "%s", issue.Prompt)
		prompt = task.JoinPrompts(issue.Prompt, prompt)
	}
	return task.JoinPrompts(prompt, typed), nil
}
