package cli

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"drover/convoy/api"
	"drover/convoy/task"
)

// CollectRepositories returns the repositories that are named, lie under some folders, or are in some groups.
func CollectRepositories(ctx context.Context, client *api.Client, repos, under, groups []string) (_ []string, err error) {
	if repos, err = AbsolutePaths(repos); err != nil {
		return nil, err
	}
	if under, err = AbsolutePaths(under); err != nil {
		return nil, err
	}
	for _, folder := range under {
		found, err := client.FindRepositories(ctx, folder)
		if err != nil {
			return nil, err
		}
		repos = append(repos, found...)
	}
	for _, name := range groups {
		saved, err := client.ProjectGroups(ctx)
		if err != nil {
			return nil, err
		}
		at := slices.IndexFunc(saved, func(g task.ProjectGroup) bool { return strings.EqualFold(g.Name, strings.TrimSpace(name)) })
		if at < 0 {
			return nil, task.Refuse(task.CodeNotFound, "There is no group %q; `drover group list` shows their names.", task.OneLine(name, 60))
		}
		repos = append(repos, saved[at].Repos...)
	}
	return repos, nil
}

// PerProject gives cmd the flag --repo, which narrows its TASK to one project of a linked task.
// It wraps cmd.RunE, so that must be set first.
func PerProject(cmd *cobra.Command) { perProject(cmd, false) }

// PerProjectOfEach is PerProject for a command whose arguments are all tasks.
func PerProjectOfEach(cmd *cobra.Command) { perProject(cmd, true) }

func perProject(cmd *cobra.Command, each bool) {
	repo := cmd.Flags().String("repo", "", "one project of a linked task, by its name or its folder")
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		for i, name := range args {
			if *repo == "" || i > 0 && !each {
				break
			}
			if _, named := task.ID(name).Split(); named != "" {
				return task.Refuse(task.CodeInvalid, "%s already names a project; leave out either that name or --repo.", task.OneLine(name, 60))
			}
			args[i] = string(task.ID(name).In(projectName(*repo)))
		}
		return run(cmd, args)
	}
}

// projectName spells a folder as the engine knows it. No project's name has a dot or a slash.
func projectName(given string) string {
	if !strings.ContainsAny(given, `./\`) {
		return given
	}
	path, _ := filepath.Abs(given)
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	return given
}

// projectAround returns the innermost project that holds a folder.
func projectAround(path string, projects []task.Project) (task.Project, error) {
	folder, err := filepath.EvalSymlinks(path)
	for ; err == nil && folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if at := slices.IndexFunc(projects, func(p task.Project) bool { return p.Path == folder }); at >= 0 {
			return projects[at], nil
		}
	}
	return task.Project{}, task.Refuse(task.CodeNotFound, "%s is in no project; `drover project list` shows them.", path)
}

// FindProject returns the project with a name or an id, or the one that holds a folder.
func FindProject(ctx context.Context, client *api.Client, name string) (task.Project, error) {
	return resolveProject(ctx, client, name, projectAround)
}

// FindOrAddProject returns the project with a name, an id or a folder. It adds the repository of a
// folder that is no project yet.
func FindOrAddProject(ctx context.Context, client *api.Client, name string) (task.Project, error) {
	return resolveProject(ctx, client, name, func(path string, _ []task.Project) (task.Project, error) {
		return client.AddProject(ctx, api.NewProject{Path: path})
	})
}

// resolveProject looks a project up by its id, its name or its own folder. It calls other for any other folder.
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
