package unattended

import (
	"context"
	"path/filepath"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/convoy/api"
)

func issueCommand(c *cli.Invocation) *cobra.Command {
	var repo string
	cmd := &cobra.Command{
		Use:   "issue NUMBER|OWNER/NAME#NUMBER|URL",
		Short: "Print the prompt that `run --issue` would make of an issue on GitHub or GitLab",
		Args:  cli.Takes(1, 1),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			path, err := filepath.Abs(repo)
			if err != nil {
				return err
			}
			issue, err := client.Issue(ctx, path, args[0])
			if err != nil {
				return err
			}
			return c.Print(issue, func() { printPrompt(c, issue.Prompt) })
		}),
	}
	cmd.Flags().StringVar(&repo, "repo", ".", "a folder in the repository")
	return c.JSONFlag(cmd)
}
