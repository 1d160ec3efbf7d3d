package projects

import (
	"context"

	"drover/convoy/api"
	"drover/convoy/forge"
	"drover/convoy/task"
)

// Issue reads an issue, and returns a prompt that quotes it. It starts nothing.
func (s *Service) Issue(ctx context.Context, repoPath, name string) (api.Issue, error) {
	issue, err := forge.NameIssue(name)
	if err != nil {
		return api.Issue{}, err
	}
	if issue.Project.Path == "" {
		issue.Project, err = s.forgeProject(ctx, repoPath, issue.Repository)
		if err != nil {
			return api.Issue{}, err
		}
	}
	issue, err = s.TaskEnv.Forges().ReadIssue(ctx, issue)
	if err != nil {
		return api.Issue{}, err
	}
	return api.Issue{Project: issue.Project.Path, Number: issue.Number, Prompt: issue.Prompt()}, nil
}

// SearchIssues returns the issues that a search finds on a repository's forge, with their comments.
func (s *Service) SearchIssues(ctx context.Context, repoPath, search string) ([]forge.Issue, error) {
	project, err := s.forgeProject(ctx, repoPath, "")
	if err != nil {
		return nil, err
	}
	return s.TaskEnv.Forges().SearchIssues(ctx, project, search, task.MaxBatch)
}

// forgeProject returns the project that the user chose, or else the one that pull requests go to.
func (s *Service) forgeProject(ctx context.Context, path, chosen string) (forge.Project, error) {
	repo, err := s.Ledger.OpenRepo(ctx, path)
	if err != nil {
		return forge.Project{}, err
	}
	head, err := repo.ResolveBase(ctx, "")
	if err != nil {
		return forge.Project{}, err
	}
	remotes, err := repo.RemoteConfigs(ctx)
	if err != nil {
		return forge.Project{}, err
	}
	// Nothing is pushed here, so it is no fault if Git does not say where a push would go.
	push, followed, _ := repo.Remotes(ctx, task.Workspace{Target: head.Target}, "")
	candidates := []string{push.Name, followed.Name}
	for _, remote := range remotes {
		candidates = append(candidates, remote.Name)
	}
	for _, name := range candidates {
		if route, known := s.TaskEnv.Forges().Route(ctx, remotes, name, followed.Name); known {
			destination, err := route.Choose(chosen)
			return destination.Project, err
		}
	}
	return forge.Project{}, task.Refuse(task.CodeInvalid, "%s has no remote on GitHub or GitLab; add one, or give --issue an issue's whole address.", repo.Path())
}
