package main

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"drover/convoy/api"
	"drover/convoy/task"
)

// promptSources are the flags that write the start of a prompt.
type promptSources struct{ template, issue string }

// withPromptSources lets a command's one argument, its PROMPT, begin with a template or an issue.
func (c *cli) withPromptSources(cmd *cobra.Command) *cobra.Command {
	var from promptSources
	cmd.Flags().StringVar(&from.template, "template", "", "begin the prompt with this template; PROMPT may then be left out")
	cmd.Flags().StringVar(&from.issue, "issue", "", "begin the prompt with this GitHub issue, by number or address")
	needsPrompt, prepare := cmd.Args, cmd.PreRunE
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if from != (promptSources{}) && len(args) == 0 {
			return nil
		}
		return needsPrompt(cmd, args)
	}
	compose := withEngine(func(ctx context.Context, client *api.Client, args []string) error {
		repos, _ := cmd.Flags().GetStringArray("repo")
		repo, err := filepath.Abs(argOr(repos, 0, "."))
		if err != nil {
			return err
		}
		prompt, err := c.readArg(argOr(args, 0, ""), task.MaxPrompt)
		if err == nil {
			prompt, err = c.composePrompt(ctx, client, from, repo, prompt)
		}
		if err != nil {
			return err
		}
		c.stdin = strings.NewReader(prompt)
		return prepare(cmd, []string{"-"})
	})
	cmd.PreRunE = func(cmd *cobra.Command, args []string) error {
		if from == (promptSources{}) {
			return prepare(cmd, args)
		}
		return compose(cmd, args)
	}
	return cmd
}

// composePrompt joins the issue, the template and the typed text. It shows the
// issue's part, which the user did not write.
func (c *cli) composePrompt(ctx context.Context, client *api.Client, from promptSources, repo, typed string) (string, error) {
	var prompt string
	if from.template != "" {
		t, err := client.Template(ctx, from.template)
		if err != nil {
			return "", err
		}
		prompt = t.Prompt
	}
	if from.issue != "" {
		issue, err := client.Issue(ctx, repo, from.issue)
		if err != nil {
			return "", err
		}
		say(c.stderr, "%s", issue.Prompt)
		prompt = task.JoinPrompts(issue.Prompt, prompt)
	}
	return task.JoinPrompts(prompt, typed), nil
}

func (c *cli) issueCommand() *cobra.Command {
	var repo string
	cmd := &cobra.Command{
		Use:   "issue NUMBER|URL",
		Short: "Print the prompt that `run --issue` would make of a GitHub issue",
		Args:  takes(1, 1),
		RunE: withEngine(func(ctx context.Context, client *api.Client, args []string) error {
			path, err := filepath.Abs(repo)
			if err != nil {
				return err
			}
			issue, err := client.Issue(ctx, path, args[0])
			if err != nil {
				return err
			}
			return c.print(issue, func() { c.printPrompt(issue.Prompt) })
		}),
	}
	cmd.Flags().StringVar(&repo, "repo", ".", "a folder in the repository")
	return c.jsonFlag(cmd)
}
