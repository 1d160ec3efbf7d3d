package setup

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"drover/cmd/internal/cli"
	"drover/convoy/api"
	"drover/convoy/task"
)

func projectCommand(c *cli.Invocation) *cobra.Command {
	cmd := cli.Family("project", "Add projects, and say how their worktrees are set up, checked and run",
		projectListCommand(c), projectAddCommand(c),
		onProject(c, "show [PROJECT]", "Show a project's settings", cli.Takes(0, 1), nil),
		projectSetCommand(c), projectApproveCommand(c),
		onProject(c, "decline [PROJECT]", "Never run the commands that the repository has now", cli.Takes(0, 1),
			func(ctx context.Context, client *api.Client, p api.ProjectDetail, _ []string) (api.ProjectDetail, error) {
				return client.AnswerCommands(ctx, p.ID, api.CommandAnswer{Commands: unionOfCommands(slices.Concat(p.Shared.Commands(), p.AgentSettings), p.Undecided)})
			}),
		onProject(c, "move PROJECT DIR", "Point a project and its tasks at the repository's new place", cli.Takes(2, 2),
			func(ctx context.Context, client *api.Client, p api.ProjectDetail, args []string) (api.ProjectDetail, error) {
				path, err := filepath.Abs(args[1])
				if err != nil {
					return p, err
				}
				return client.MoveProject(ctx, p.ID, api.NewProject{Path: path})
			}),
		projectRemoveCommand(c))
	cmd.Long = cmd.Short + ".\nA PROJECT is a name, an id or a folder in the repository; without one, the current folder."
	return cmd
}

type projectChange func(ctx context.Context, client *api.Client, p api.ProjectDetail, args []string) (api.ProjectDetail, error)

// onProject returns a command that applies change, if any, and prints the project.
func onProject(c *cli.Invocation, use, short string, args cobra.PositionalArgs, change projectChange) *cobra.Command {
	return c.JSONFlag(&cobra.Command{
		Use: use, Short: short, Args: args,
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			p, err := changeProject(ctx, client, args, change)
			if err != nil {
				return err
			}
			return c.Print(projectJSON{p, fingerprint(p)}, func() { printProject(c, p) })
		}),
	})
}

// changeProject finds or adds the project that the first argument names, and applies change, if any.
func changeProject(ctx context.Context, client *api.Client, args []string, change projectChange) (api.ProjectDetail, error) {
	project, err := cli.FindOrAddProject(ctx, client, cli.ArgOr(args, 0, "."))
	if err != nil {
		return api.ProjectDetail{}, err
	}
	p, err := client.Project(ctx, project.ID)
	if err != nil || change == nil {
		return p, err
	}
	return change(ctx, client, p, args)
}

type projectJSON struct {
	api.ProjectDetail
	Fingerprint string `json:"fingerprint,omitempty"`
}

func projectListCommand(c *cli.Invocation) *cobra.Command {
	return c.JSONFlag(&cobra.Command{
		Use:   "list",
		Short: "List the projects",
		Args:  cli.Takes(0, 0),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, _ []string) error {
			projects, err := client.Projects(ctx)
			if err != nil {
				return err
			}
			return c.Print(projects, func() { printProjects(c, projects) })
		}),
	})
}

func printProjects(c *cli.Invocation, projects []task.Project) {
	if len(projects) == 0 {
		cli.Say(c.Stderr, "No projects yet. Add one with `drover project add DIR`, or just start a task in it.")
		return
	}
	rows := [][]string{{"ID", "NAME", "FOLDER"}}
	for _, p := range projects {
		rows = append(rows, []string{string(p.ID), p.Name, p.Path})
	}
	cli.Table(c.Stdout, rows)
}

func projectRemoveCommand(c *cli.Invocation) *cobra.Command {
	return c.JSONFlag(&cobra.Command{
		Use:   "remove [PROJECT]",
		Short: "Forget a project that has no open task, touching no file",
		Args:  cli.Takes(0, 1),
		RunE: cli.WithEngine(func(ctx context.Context, client *api.Client, args []string) error {
			project, err := cli.FindOrAddProject(ctx, client, cli.ArgOr(args, 0, "."))
			if err != nil {
				return err
			}
			err = client.RemoveProject(ctx, project.ID)
			if err != nil {
				return err
			}
			return c.Print(project, func() { cli.Say(c.Stdout, "Removed %s. Its folder is as it was.", project.Name) })
		}),
	})
}

func projectApproveCommand(c *cli.Invocation) *cobra.Command {
	var given string
	cmd := onProject(c, "approve [PROJECT] --fingerprint F", "Let the repository's commands that `drover project show` listed run", cli.Takes(0, 1),
		func(ctx context.Context, client *api.Client, p api.ProjectDetail, _ []string) (api.ProjectDetail, error) {
			switch wanted := fingerprint(p); {
			case wanted == "":
				return p, task.Refuse(task.CodeWrongState, "No command of %s is waiting for approval.", p.Name)
			case given == "":
				return p, task.Refuse(task.CodeInvalid, "Read the commands with `drover project show`, then give the --fingerprint that it prints.")
			case !strings.EqualFold(given, wanted):
				return p, task.Refuse(task.CodeChanged, "That is not the fingerprint of the commands as they are now; read them again with `drover project show`.")
			}
			return client.AnswerCommands(ctx, p.ID, api.CommandAnswer{Commands: unapproved(p), Approve: true})
		})
	cmd.Flags().StringVar(&given, "fingerprint", "", "names the exact text that you read")
	return cmd
}

// unapproved returns the commands that wait for an answer or, if there are none,
// those that were declined, so that the user can think again.
func unapproved(p api.ProjectDetail) []task.Command {
	if len(p.Undecided) > 0 {
		return p.Undecided
	}
	return p.Declined
}

func unionOfCommands(first, second []task.Command) []task.Command {
	return append(first, slices.DeleteFunc(slices.Clone(second), func(c task.Command) bool { return slices.Contains(first, c) })...)
}

func fingerprint(p api.ProjectDetail) string {
	if len(unapproved(p)) == 0 {
		return ""
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", unapproved(p)))
	return fmt.Sprintf("%x", sum[:12])
}
