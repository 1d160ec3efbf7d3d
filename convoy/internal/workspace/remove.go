package workspace

import (
	"context"
	"fmt"
	"slices"

	"drover/convoy/task"
	"drover/worktree"
)

// Rebuild gives a closed task its checkpoints, its branches, its worktrees and its ignored files again.
func (s *Service) Rebuild(ctx context.Context, t task.Task) error {
	return s.Ledger.EachRepo(ctx, t.Parts(), func(part task.Task, repo *worktree.Repo) error {
		if err := repo.Unarchive(ctx, t.ID); err != nil {
			return err
		}
		_, stood := repo.Place(*part.Workspace())
		if _, err := repo.Ensure(ctx, t.ID, *part.Workspace()); err != nil {
			return err
		}
		return s.kept(*part.Workspace()).bringBack(!stood)
	})
}

// LastCheckpoint saves the worktree as it is now, rebuilding it first if it was deleted.
func LastCheckpoint(ctx context.Context, repo *worktree.Repo, id task.ID, w task.Workspace) (worktree.Checkpoint, error) {
	if _, err := repo.Ensure(ctx, id, w); err != nil {
		return worktree.Checkpoint{}, err
	}
	return repo.Checkpoint(ctx, id, w, "closed")
}

// ClearAway removes a closed task's chosen worktree and its branch, moves its checkpoints
// out of the repository, and returns notes on whatever stayed.
func (s *Service) ClearAway(ctx context.Context, repo *worktree.Repo, t task.Task) (notes []string) {
	w := *t.Workspace()
	notes = s.stopAndTearDown(ctx, repo, t)
	if err := s.Queue.StopOpinion(ctx, t); err != nil {
		notes = append(notes, "The second opinion could not be stopped: "+err.Error())
	}
	ignored, err := repo.Ignored(ctx, w)
	if err == nil && len(ignored) > 0 {
		kept := s.kept(w)
		err = kept.setAside(ignored)
		notes = append(notes, kept.note(ignored))
	}
	if err == nil {
		err = repo.Remove(ctx, t.ID, w)
	}
	if err != nil {
		notes = append(notes, fmt.Sprintf("The worktree was kept at %s: %v", w.Worktree, err))
	}
	s.archiveSoon(ctx, repo, t)
	return notes
}

// stopAndTearDown ends what runs in a closed task's worktree before that is removed, and
// returns notes on what went wrong. A merged task has no more use for the files
// that preparing a worktree brings; a discarded one is kept whole.
func (s *Service) stopAndTearDown(ctx context.Context, repo *worktree.Repo, t task.Task) (notes []string) {
	s.Commands.Stop(t.ID)
	b, sound, err := s.WorktreeOf(ctx, repo, t, *t.Workspace())
	if !sound {
		return nil
	}
	if err != nil {
		return []string{"The project's settings could not be read, so no teardown was run: " + err.Error()}
	}
	notes = b.TearDown(ctx)
	if t.State != task.Merged {
		return notes
	}
	// What cannot be listed is kept, like any ignored file.
	if inventory, err := b.Place.Inventory(ctx, b.W.Checkpoint); err == nil {
		edits := s.kept(b.W).edits()
		var moved []string
		inventory.DropReproducible(func(paths []string) error {
			moved = append(moved, paths...)
			return edits.setAside(paths)
		})
		if moved != nil {
			slices.Sort(moved)
			notes = append(notes, edits.note(moved))
		}
	}
	return notes
}
