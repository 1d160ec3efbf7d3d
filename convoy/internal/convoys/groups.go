package convoys

import (
	"context"
	"slices"
	"strings"

	"drover/convoy/fleet"
	"drover/convoy/task"
)

const maxGroupName = 60

// ProjectGroups lists the saved groups.
func (s *Service) ProjectGroups(context.Context) ([]task.ProjectGroup, error) {
	return s.Store.ProjectGroups()
}

// SaveProjectGroup adds a group, or replaces the one of its name.
func (s *Service) SaveProjectGroup(ctx context.Context, asked task.ProjectGroup) (task.ProjectGroup, error) {
	group := task.ProjectGroup{Name: strings.TrimSpace(asked.Name)}
	switch {
	case strings.Trim(group.Name, ".") == "" || group.Name != task.OneLine(group.Name, maxGroupName):
		return group, task.Refuse(task.CodeInvalid, "Give the group a name of one line and at most %d characters, such as services.", maxGroupName)
	case len(asked.Repos) == 0:
		return group, task.Refuse(task.CodeInvalid, "A group needs at least one repository; name some, or a folder that holds them.")
	}
	for _, path := range asked.Repos {
		// One that is unwell today stays in the group, for a preflight to show.
		if repo, err := s.Ledger.OpenRepo(ctx, path); err == nil {
			path = repo.Path()
		} else if !fleet.IsCheckout(path) {
			return group, err
		}
		if !slices.Contains(group.Repos, path) {
			group.Repos = append(group.Repos, path)
		}
	}
	return group, s.Store.PutProjectGroup(group)
}

// RemoveProjectGroup forgets a group.
func (s *Service) RemoveProjectGroup(_ context.Context, name string) error {
	if _, err := s.Store.ProjectGroup(name); err != nil {
		return err
	}
	return s.Store.DeleteProjectGroup(name)
}

// FindRepositories returns every repository under a folder, less Drover's own.
func (s *Service) FindRepositories(ctx context.Context, folder string) ([]string, error) {
	return fleet.Find(ctx, folder, string(s.Home))
}
