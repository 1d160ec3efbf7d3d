package setup

import (
	"bufio"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/cmd/internal/cli/turns"
	"drover/convoy/api"
	"drover/convoy/task"
)

func projectAddCommand(c *cli.Invocation) *cobra.Command {
	var copyEnv bool
	cmd := &cobra.Command{
		Use:   "add [DIR]",
		Short: "Add a repository as a project, or every repository in a folder",
		Long: "Add a repository as a project. For a folder of repositories, add them all; on a terminal it asks first.\n" +
			"--json then prints an array, and the exit status is 3 if one of them could not be added.",
		Args: cli.Takes(0, 1),
	}
	answerOffer := func(ctx context.Context, client *api.Client, p api.ProjectDetail, _ []string) (api.ProjectDetail, error) {
		if !cmd.Flags().Changed("copy-env") {
			return p, nil
		}
		if !copyEnv {
			p.Offered = nil
		}
		return client.AnswerOffer(ctx, p.ID, api.OfferAnswer{Files: p.Offered})
	}
	cmd.RunE = cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
		folder, err := filepath.Abs(cli.ArgOr(args, 0, "."))
		if err != nil {
			return err
		}
		repos, err := client.RepositoriesIn(ctx, folder)
		if err != nil {
			return err
		}
		if len(repos) > 0 {
			return addSeveral(ctx, c, client, repos, answerOffer)
		}
		p, err := changeProject(ctx, client, args, answerOffer)
		if err != nil {
			return err
		}
		return c.Print(projectJSON{p, fingerprint(p)}, func() { printProject(c, p) })
	})
	cmd.Flags().BoolVar(&copyEnv, "copy-env", false, "copy its ignored .env files and personal agent settings into each worktree; =false ends the offer")
	return c.JSONFlag(cmd)
}

// addSeveral adds each repository that it can, and names those that it cannot.
func addSeveral(ctx context.Context, c *cli.Invocation, client *api.Client, repos []string, change projectChange) error {
	if turns.Attended(c) && !confirmAdding(c, repos) {
		return task.Refuse(task.CodeCancelled, "Nothing was added.")
	}
	added := []projectJSON{}
	var projects []task.Project
	for _, repo := range repos {
		p, err := changeProject(ctx, client, []string{repo}, change)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			cli.Say(c.Stderr, "Not added: %v", err)
			continue
		}
		added = append(added, projectJSON{p, fingerprint(p)})
		projects = append(projects, p.Project)
	}
	err := c.Print(added, func() {
		if len(projects) > 0 {
			printProjects(c, projects)
		}
	})
	for _, p := range added {
		if len(p.Undecided)+len(p.Offered) > 0 {
			cli.Say(c.Stderr, "%s has a question for you; `drover project show %s` asks it.", p.Name, p.ID)
		}
	}
	if err == nil && len(added) < len(repos) {
		return cli.ErrAttention
	}
	return err
}

func confirmAdding(c *cli.Invocation, repos []string) bool {
	for _, repo := range repos {
		cli.Say(c.Stderr, "  %s", repo)
	}
	_, _ = fmt.Fprintf(c.Stderr, "Add %s? [y]es or [n]o: ", task.Count(len(repos), "project"))
	answer, _ := bufio.NewReader(c.Stdin).ReadString('\n')
	return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer)))
}
