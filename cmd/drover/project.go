package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"drover/convoy/api"
	"drover/convoy/task"
)

func (c *cli) projectCommand() *cobra.Command {
	cmd := family("project", "Add projects, and say how their worktrees are set up, checked and run",
		c.projectListCommand(), c.projectAddCommand(),
		c.onProject("show [PROJECT]", "Show a project's settings", takes(0, 1), nil),
		c.projectSetCommand(), c.projectApproveCommand(),
		c.onProject("decline [PROJECT]", "Never run the commands that .drover.toml has now", takes(0, 1),
			func(ctx context.Context, client *api.Client, p api.ProjectDetail, _ []string) (api.ProjectDetail, error) {
				return client.AnswerCommands(ctx, p.ID, api.CommandAnswer{Commands: distinctCommands(p.Shared.Commands(), p.Undecided)})
			}),
		c.onProject("move PROJECT DIR", "Point a project and its tasks at the repository's new place", takes(2, 2),
			func(ctx context.Context, client *api.Client, p api.ProjectDetail, args []string) (api.ProjectDetail, error) {
				path, err := filepath.Abs(args[1])
				if err != nil {
					return p, err
				}
				return client.MoveProject(ctx, p.ID, api.NewProject{Path: path})
			}),
		c.projectRemoveCommand())
	cmd.Long = cmd.Short + ".\nA PROJECT is a name, an id or a folder in the repository; without one, the current folder."
	return cmd
}

// findProject adds the repository of a folder that is no project yet.
func findProject(ctx context.Context, client *api.Client, args []string) (task.Project, error) {
	return resolveProject(ctx, client, argOr(args, 0, "."), func(path string, _ []task.Project) (task.Project, error) {
		return client.AddProject(ctx, api.NewProject{Path: path})
	})
}

// resolveProject leaves a folder that is no project's own to other.
func resolveProject(ctx context.Context, client *api.Client, name string, other func(path string, projects []task.Project) (task.Project, error)) (task.Project, error) {
	path, err := filepath.Abs(name)
	if err != nil {
		return task.Project{}, err
	}
	projects, err := client.Projects(ctx)
	if err != nil {
		return task.Project{}, err
	}
	if at := slices.IndexFunc(projects, func(p task.Project) bool { return p.Path == path || string(p.ID) == name }); at >= 0 {
		return projects[at], nil
	}
	named := slices.DeleteFunc(slices.Clone(projects), func(p task.Project) bool { return !strings.EqualFold(p.Name, name) })
	switch _, missing := os.Stat(path); {
	case len(named) == 1:
		return named[0], nil
	case len(named) > 1:
		return task.Project{}, task.Refuse(task.CodeInvalid, "Several projects are called %q; give the folder or the id, which `drover project list` shows.", name)
	case missing != nil:
		return task.Project{}, task.Refuse(task.CodeNotFound, "There is no project or folder %q; `drover project list` shows the projects.", name)
	}
	return other(path, projects)
}

type projectChange func(ctx context.Context, client *api.Client, p api.ProjectDetail, args []string) (api.ProjectDetail, error)

// onProject returns a command that applies change, if any, and prints the project.
func (c *cli) onProject(use, short string, args cobra.PositionalArgs, change projectChange) *cobra.Command {
	return c.jsonFlag(&cobra.Command{
		Use: use, Short: short, Args: args,
		RunE: withEngine(func(ctx context.Context, client *api.Client, args []string) error {
			project, err := findProject(ctx, client, args)
			if err != nil {
				return err
			}
			p, err := client.Project(ctx, project.ID)
			if err == nil && change != nil {
				p, err = change(ctx, client, p, args)
			}
			if err != nil {
				return err
			}
			return c.print(projectJSON{p, fingerprint(p)}, func() { c.printProject(p) })
		}),
	})
}

type projectJSON struct {
	api.ProjectDetail
	Fingerprint string `json:"fingerprint,omitempty"`
}

func (c *cli) projectListCommand() *cobra.Command {
	return c.jsonFlag(&cobra.Command{
		Use:   "list",
		Short: "List the projects",
		Args:  takes(0, 0),
		RunE: withEngine(func(ctx context.Context, client *api.Client, _ []string) error {
			projects, err := client.Projects(ctx)
			if err != nil {
				return err
			}
			return c.print(projects, func() {
				if len(projects) == 0 {
					say(c.stderr, "No projects yet. Add one with `drover project add DIR`, or just start a task in it.")
					return
				}
				rows := [][]string{{"ID", "NAME", "FOLDER"}}
				for _, p := range projects {
					rows = append(rows, []string{string(p.ID), p.Name, p.Path})
				}
				table(c.stdout, rows)
			})
		}),
	})
}

func (c *cli) projectAddCommand() *cobra.Command {
	var copyEnv bool
	var cmd *cobra.Command
	cmd = c.onProject("add [DIR]", "Add a repository as a project", takes(0, 1),
		func(ctx context.Context, client *api.Client, p api.ProjectDetail, _ []string) (api.ProjectDetail, error) {
			if !cmd.Flags().Changed("copy-env") {
				return p, nil
			}
			if !copyEnv {
				p.Offered = nil
			}
			return client.AnswerOffer(ctx, p.ID, api.OfferAnswer{Files: p.Offered})
		})
	cmd.Flags().BoolVar(&copyEnv, "copy-env", false, "copy its ignored .env files into each worktree; =false ends the offer")
	return cmd
}

func (c *cli) projectRemoveCommand() *cobra.Command {
	return c.jsonFlag(&cobra.Command{
		Use:   "remove [PROJECT]",
		Short: "Forget a project that has no open task, touching no file",
		Args:  takes(0, 1),
		RunE: withEngine(func(ctx context.Context, client *api.Client, args []string) error {
			project, err := findProject(ctx, client, args)
			if err == nil {
				err = client.RemoveProject(ctx, project.ID)
			}
			if err != nil {
				return err
			}
			return c.print(project, func() { say(c.stdout, "Removed %s. Its folder is as it was.", project.Name) })
		}),
	})
}

func (c *cli) projectApproveCommand() *cobra.Command {
	var given string
	cmd := c.onProject("approve [PROJECT] --fingerprint F", "Let the commands of .drover.toml that `drover project show` listed run", takes(0, 1),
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

func distinctCommands(first, second []task.Command) []task.Command {
	return append(first, slices.DeleteFunc(slices.Clone(second), func(c task.Command) bool { return slices.Contains(first, c) })...)
}

func fingerprint(p api.ProjectDetail) string {
	if len(unapproved(p)) == 0 {
		return ""
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", unapproved(p)))
	return fmt.Sprintf("%x", sum[:12])
}
