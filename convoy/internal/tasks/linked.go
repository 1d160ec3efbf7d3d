package tasks

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"drover/convoy/api"
	"drover/convoy/internal/folders"
	"drover/convoy/internal/ledger"
	"drover/convoy/task"
)

// findLinkedPlacements is findPlacement for a request's further projects.
func (s *Service) findLinkedPlacements(ctx context.Context, request api.NewTask, first Placement) ([]Placement, error) {
	if len(request.Linked) >= task.MaxLinked {
		return nil, task.Refuse(task.CodeInvalid, "A task can link at most %d projects; leave some out, or send a convoy.", task.MaxLinked)
	}
	placements := []Placement{first}
	for _, request.Repo = range request.Linked {
		p, err := s.findPlacement(ctx, &request)
		if err != nil {
			return nil, ledger.InProject(task.Workspace{Name: task.ProjectName(request.Repo)}, err)
		}
		if at := slices.IndexFunc(placements, func(other Placement) bool { return other.Repo.Same(p.Repo) }); at >= 0 {
			return nil, task.Refuse(task.CodeInvalid, "%s is in the same repository as %s; name each repository once.", request.Repo, placements[at].Repo.Path())
		}
		placements = append(placements, p)
	}
	return placements[1:], nil
}

// freeName keeps a repository's own name where it can, so that a path such as
// ../api leads from one worktree to the next as it does between the checkouts.
func freeName(wanted string, taken []task.Workspace) string {
	wanted = strings.Trim(task.Clip(folders.Awkward.ReplaceAllString(wanted, "-"), 64), "-")
	if wanted == "" {
		wanted = "project"
	}
	name := wanted
	for n := 2; slices.ContainsFunc(taken, func(w task.Workspace) bool { return strings.EqualFold(w.Name, name) }); n++ {
		name = fmt.Sprintf("%s-%d", wanted, n)
	}
	return name
}
