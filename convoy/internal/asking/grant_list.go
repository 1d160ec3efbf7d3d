package asking

import (
	"context"
	"log/slog"
	"slices"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/store"
)

// ownGrants returns those of a task's grants that can still allow something, each with its id.
func ownGrants(t task.Task) (grants []task.Grant) {
	for _, g := range t.GrantsInForce() {
		if g.Attempt == 0 || t.State.Active() {
			grants = append(grants, g.HeldBy(string(t.ID)))
		}
	}
	return grants
}

// Grants lists the grants of tasks, and then those of projects.
func (s *Service) Grants(_ context.Context, q api.GrantQuery) ([]api.HeldGrant, error) {
	tasks, projects, err := s.holders(q)
	if err != nil {
		return nil, err
	}
	held := []api.HeldGrant{}
	for _, t := range tasks {
		for _, g := range ownGrants(t) {
			held = append(held, api.HeldGrant{Grant: g, Task: t.ID, Holder: t.Title})
		}
	}
	for _, project := range projects {
		choices, err := s.Store.ProjectChoices(project.ID)
		if err != nil {
			return nil, err
		}
		for _, g := range choices.Grants {
			held = append(held, api.HeldGrant{Grant: g, Project: project.ID, Holder: project.Name})
		}
	}
	return held, nil
}

func (s *Service) holders(q api.GrantQuery) (tasks []task.Task, projects []task.Project, err error) {
	if q.Project != "" {
		project, err := s.Store.Project(q.Project)
		return nil, []task.Project{project}, err
	}
	projects, err = s.Store.Projects()
	if err != nil {
		return nil, nil, err
	}
	if q.Task == "" {
		tasks, err = s.Store.OpenTasks()
		return tasks, projects, err
	}
	t, err := s.Store.FindTask(q.Task)
	isOther := func(p task.Project) bool {
		return !slices.ContainsFunc(t.Workspaces, func(w task.Workspace) bool { return w.Project == p.ID })
	}
	return []task.Task{t}, slices.DeleteFunc(projects, isOther), err
}

// RevokeGrant has agents ask again for what one grant allowed.
func (s *Service) RevokeGrant(ctx context.Context, id string) (api.HeldGrant, error) {
	all, err := s.Grants(ctx, api.GrantQuery{})
	if err != nil {
		return api.HeldGrant{}, err
	}
	at := slices.IndexFunc(all, func(g api.HeldGrant) bool { return g.ID == id })
	if at < 0 {
		return api.HeldGrant{}, task.Refuse(task.CodeNotFound, "No project or open task has a grant %q; `drover grants` lists them.", task.OneLine(id, 40))
	}
	held := all[at]
	isRevoked := func(g task.Grant) bool { return g.HeldBy(string(held.Task)).ID == id }
	slog.Info("revoking a grant", "grant", id, "task", held.Task, "project", held.Project)
	if held.Task != "" {
		_, err = s.Ledger.Update(held.Task, func(t *task.Task) error {
			t.Grants = slices.DeleteFunc(t.Grants, isRevoked)
			return nil
		})
		return held, err
	}
	defer s.Ledger.Feed.ProjectsChanged()
	return held, s.Store.UpdateProjectChoices(held.Project, func(choices *store.ProjectChoices) {
		choices.Grants = slices.DeleteFunc(choices.Grants, isRevoked)
	})
}
