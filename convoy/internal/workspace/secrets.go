package workspace

import (
	"context"

	"drover/convoy/secret"
	"drover/convoy/task"
	"drover/worktree"
)

// Scanner knows the values in the files that were copied into any of a task's worktrees,
// and the secrets of its environment. It may ask the keychain, and run direnv and mise.
func (s *Service) Scanner(ctx context.Context, t task.Task) (*secret.Scanner, error) {
	salt, err := s.Store.Salt()
	if err != nil {
		return nil, err
	}
	var copied []worktree.CopiedFile
	err = s.Ledger.EachRepo(ctx, t.Parts(), func(part task.Task, repo *worktree.Repo) error {
		place, _ := repo.Place(*part.Workspace())
		copied = append(copied, place.CopiedFiles()...)
		return nil
	})
	if err != nil {
		return nil, err
	}
	// Work that is already proven may leave without the variables that can no longer be had.
	found, _ := s.TaskEnv.Environs.Of(ctx, t, t.Workspaces)
	return secret.New(salt, copied, s.TaskEnv.Environs.SecretVariables(t, found.Env)...), ctx.Err()
}

// QuickScanner knows as much of that as needs no waiting. repo is that of the task's chosen workspace.
func (s *Service) QuickScanner(ctx context.Context, repo *worktree.Repo, t task.Task) *secret.Scanner {
	place, _ := repo.Place(*t.Workspace())
	copied := place.CopiedFiles()
	for i, w := range t.Workspaces {
		if i == t.Index() {
			continue
		}
		// A linked project that has gone must not stop the review of this one.
		if other, err := s.Git.Open(ctx, w.Repo); err == nil {
			place, _ := other.Place(w)
			copied = append(copied, place.CopiedFiles()...)
		}
	}
	return secret.New(nil, copied, s.TaskEnv.KnownSecrets(t)...)
}
