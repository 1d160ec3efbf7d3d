package projects

import (
	"context"

	"drover/convoy/api"
	"drover/convoy/forge"
	"drover/convoy/task"
)

// Issue reads a GitHub issue, and returns a prompt that quotes it. It starts nothing.
func (s *Service) Issue(ctx context.Context, repoPath, name string) (api.Issue, error) {
	issue, err := forge.NameIssue(name)
	if err != nil {
		return api.Issue{}, err
	}
	if issue.Project.Path == "" {
		issue.Project, err = s.forgeProject(ctx, repoPath)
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

// forgeProject returns the project that the current branch follows: in a fork, the original.
func (s *Service) forgeProject(ctx context.Context, path string) (forge.Project, error) {
	repo, err := s.Ledger.OpenRepo(ctx, path)
	if err != nil {
		return forge.Project{}, err
	}
	head, err := repo.ResolveBase(ctx, "")
	if err != nil {
		return forge.Project{}, err
	}
	// With no remote there is no address, which the refusal below covers.
	_, remote, _ := repo.Remotes(ctx, task.Workspace{Target: head.Target}, "")
	project, known := forge.Locate(remote.URLs...)
	if !known {
		return project, task.Refuse(task.CodeInvalid, "%s has no remote on GitHub; give the issue's whole address.", repo.Path())
	}
	return project, nil
}
