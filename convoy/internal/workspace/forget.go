package workspace

import (
	"context"
	"fmt"
	"os"
	"time"

	"drover/convoy/internal/ledger"
	"drover/convoy/task"
	"drover/worktree"
)

// Forget erases the worktrees, kept files and checkpoints of a claimed, closed task, and returns notes on what stays.
func (s *Service) Forget(ctx context.Context, t task.Task) (notes []string, err error) {
	for _, part := range t.Parts() {
		w := *part.Workspace()
		repo, unopened := s.Git.Open(ctx, w.Repo)
		if _, err := os.Lstat(w.Worktree); err == nil && unopened != nil {
			return nil, task.Refuse(task.CodeWrongState, "The worktree %s is still there, and its repository cannot be opened. Delete that folder, or move the project to the repository's new place, then try again.", w.Worktree)
		}
		if unopened != nil {
			notes = append(notes, fmt.Sprintf("The repository at %s cannot be opened, so nothing was erased there.", w.Repo))
		}
		if err := s.forgetWorkspace(ctx, repo, part); err != nil {
			return nil, ledger.InProject(w, err)
		}
	}
	return append(notes, DropFolder(t)...), nil
}

// forgetWorkspace takes a nil repo if that cannot be opened.
func (s *Service) forgetWorkspace(ctx context.Context, repo *worktree.Repo, t task.Task) error {
	hadWorktree := !leavesRepository(t)
	if err := s.freeWorkspace(ctx, t); err != nil {
		return err
	}
	// Later looks were at other tasks' files, which may be on a screen now.
	lastLook := t.Updated
	if hadWorktree {
		lastLook = time.Now()
	}
	return s.Git.Forget(ctx, repo, t.ID, *t.Workspace(), lastLook)
}
