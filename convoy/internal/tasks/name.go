package tasks

import (
	"context"

	"drover/convoy/internal/ledger"
	"drover/convoy/secret"
	"drover/convoy/task"
	"drover/worktree"
)

// nameTask gives a new task its title, and all of its workspaces one branch name.
// Both may be published, so they are made from the prompt with its secrets masked.
func (s *Service) nameTask(ctx context.Context, c CheckedTask, t *task.Task) error {
	var repos []*worktree.Repo
	var copied []worktree.CopiedFile
	for i, placement := range append([]Placement{c.Placement}, c.linked...) {
		files, err := placement.filesToCopy(ctx)
		if err != nil {
			return ledger.InProject(t.Workspaces[i], err)
		}
		repos = append(repos, placement.Repo)
		copied = append(copied, files...)
	}
	scanner := secret.New(nil, copied, s.TaskEnv.KnownSecrets(*t)...)
	t.Title = task.TitleOf(scanner.Mask(c.Request.Prompt))
	branch, err := c.Placement.Repo.FreeBranch(ctx, c.Placement.BranchPrefix, t.ID, t.Title, repos[1:]...)
	for i := range t.Workspaces {
		t.Workspaces[i].Branch = branch
	}
	return err
}

func (p Placement) filesToCopy(ctx context.Context) ([]worktree.CopiedFile, error) {
	patterns, _, err := p.Patterns(ctx, p.Repo)
	if err != nil {
		return nil, err
	}
	return p.Repo.FilesToCopy(ctx, patterns)
}
