package land

import (
	"context"

	"drover/convoy/forge"
	"drover/convoy/task"
	"drover/worktree"
)

// pullRoute returns the repositories that could take a pull request for a branch that is pushed
// to a remote, where "" is the usual one. It has no destination if that remote is on no web site.
func (s *Service) pullRoute(ctx context.Context, repo *worktree.Repo, w task.Workspace, remote string) (forge.Route, error) {
	push, followed, err := repo.Remotes(ctx, w, remote)
	if err != nil {
		return forge.Route{}, err
	}
	remotes, err := repo.RemoteConfigs(ctx)
	if err != nil {
		return forge.Route{}, err
	}
	route, known := s.TaskEnv.Forges().Route(ctx, remotes, push.Name, followed.Name)
	if !known {
		return forge.Route{}, nil
	}
	return route, nil
}

// direct fills in the projects of a proposal, and returns the remote of the one that it is for, if there is one.
func (s *Service) direct(ctx context.Context, repo *worktree.Repo, w task.Workspace, remote, to string, p *forge.Proposal) (string, error) {
	route, err := s.pullRoute(ctx, repo, w, remote)
	if err != nil || route.Destinations == nil {
		return "", err
	}
	destination, err := route.Choose(to)
	p.From = route.From
	p.Into = destination.Project
	return destination.Remote, err
}
