package batches

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"drover/agents/proc"
	"drover/availability"
	"drover/convoy/api"
	"drover/convoy/fleet"
	"drover/convoy/task"
)

// projectNames finds what a list means by the name or the path of a project.
type projectNames struct {
	known []task.Project
	// folders are where a relative path is looked for, in order.
	folders []string
	env     proc.Env
}

func (s *Service) projectNames(ctx context.Context, source api.BatchSource) (projectNames, error) {
	known, err := s.Store.Projects()
	names := projectNames{known: known, env: s.Env}
	for _, folder := range []string{source.Dir, filepath.Dir(source.Path)} {
		if filepath.IsAbs(folder) {
			names.folders = append(names.folders, folder)
		}
	}
	// The repository that the user is in has its name before it is added.
	if repo, err := s.Ledger.OpenRepo(ctx, source.Repo); err == nil {
		if !slices.ContainsFunc(known, func(p task.Project) bool { return p.Path == repo.Path() }) {
			names.known = append(names.known, task.Project{Name: task.ProjectName(repo.Path()), Path: repo.Path()})
		}
	}
	return names, err
}

// isProject is for text that need not be meant as a project, so a folder inside a repository is none.
func (n projectNames) isProject(name string) bool {
	return len(n.named(name)) > 0 || slices.ContainsFunc(n.paths(name), fleet.IsCheckout)
}

// find returns the folder that a name means.
func (n projectNames) find(name string) (string, error) {
	named := n.named(name)
	if len(named) > 1 {
		return "", task.Refuse(task.CodeInvalid, "Both %s and %s are called %s; give the path of one.", named[0], named[1], name)
	}
	if len(named) == 1 {
		return named[0], nil
	}
	// A bare word must be a whole repository, or a project that was never added could pass for a folder of this one.
	isPath := strings.ContainsAny(name, `/\`) || name == "."
	for _, path := range n.paths(name) {
		if info, err := os.Stat(path); err == nil && info.IsDir() && (isPath || fleet.IsCheckout(path)) {
			return path, nil
		}
	}
	return "", task.Refuse(task.CodeInvalid, "There is no project “%s”; give a name that `drover project list` shows, or the path of a repository.", task.OneLine(name, 80))
}

// named returns the paths of the projects that have a name or an id.
func (n projectNames) named(name string) (paths []string) {
	for _, p := range n.known {
		if strings.EqualFold(p.Name, name) || p.ID != "" && string(p.ID) == name {
			paths = append(paths, p.Path)
		}
	}
	return paths
}

// paths returns the folders that a name may be the path of.
func (n projectNames) paths(name string) (paths []string) {
	path := availability.ReadPath(name, n.env)
	if filepath.IsAbs(path) {
		return []string{filepath.Clean(path)}
	}
	for _, folder := range n.folders {
		if path != "" {
			paths = append(paths, filepath.Join(folder, path))
		}
	}
	return paths
}
