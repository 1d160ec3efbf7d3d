package projects

import (
	"cmp"
	"context"
	"strings"

	"drover/agents/practice"
	"drover/assets"
	"drover/convoy/api"
	"drover/convoy/internal/folders"
	"drover/convoy/task"
	"drover/worktree"
)

// Projects returns every project, by name.
func (s *Service) Projects(context.Context) ([]task.Project, error) { return s.Store.Projects() }

// AddProject adds a repository, or returns the project that it already is.
func (s *Service) AddProject(ctx context.Context, p api.NewProject) (task.Project, error) {
	repo, err := s.Ledger.OpenRepo(ctx, p.Path)
	if err != nil {
		return task.Project{}, err
	}
	project, err := s.Adopt(ctx, repo)
	s.OnChanged(project.ID)
	return project, err
}

// AddSample adds the sample project, creating it if need be.
func (s *Service) AddSample(ctx context.Context) (api.Sample, error) {
	files, err := assets.Sample()
	if err != nil {
		return api.Sample{}, err
	}
	repo, err := s.Git.Init(ctx, folders.SampleFolder(s.Home), files)
	if err != nil {
		return api.Sample{}, err
	}
	project, err := s.Adopt(ctx, repo)
	return api.Sample{Project: project, Prompt: practice.SamplePrompt}, err
}

// RemoveProject forgets a project that has no open task.
func (s *Service) RemoveProject(ctx context.Context, id task.ProjectID) error {
	project, err := s.Store.Project(id)
	if err != nil {
		return err
	}
	if s.hasOpenTasks(id) {
		return task.Refuse(task.CodeWrongState, "%s still has open tasks; merge or discard them first.", project.Name)
	}
	if err := s.Environs.UnsetAll(ctx, id); err != nil {
		return err
	}
	if err := s.BeforeRemoval(ctx, id); err != nil {
		return err
	}
	defer s.Ledger.Feed.ProjectsChanged()
	defer s.OnChanged("")
	return s.Store.DeleteProject(id)
}

func (s *Service) OpenProject(ctx context.Context, id task.ProjectID) (*worktree.Repo, error) {
	project, err := s.Store.Project(id)
	if err != nil {
		return nil, err
	}
	return s.Git.Open(ctx, project.Path)
}

// Branches returns the first branch names that contain search.
func (s *Service) Branches(ctx context.Context, id task.ProjectID, search string) ([]string, error) {
	repo, err := s.OpenProject(ctx, id)
	if err != nil {
		return nil, err
	}
	return repo.Branches(ctx, search, 100)
}

// Base resolves what a task would start from.
func (s *Service) Base(ctx context.Context, id task.ProjectID, name string) (api.Base, error) {
	repo, err := s.OpenProject(ctx, id)
	if err != nil {
		return api.Base{}, err
	}
	base, r, err := s.StartingPoint(ctx, repo, id, name)
	if err != nil {
		return api.Base{}, err
	}
	described := DescribeBase(base)
	described.Note = cmp.Or(described.Note, s.lastFetchWarning(ctx, repo, base))
	described.UnusedSettings = strings.Join(r.Source.UnusedSettings(ctx, repo), " ")
	return described, nil
}

func DescribeBase(base worktree.Base) api.Base {
	return api.Base{Name: base.Name, Commit: base.Commit, Subject: base.Subject, Target: base.Target, Note: base.Note, Behind: base.Behind}
}
