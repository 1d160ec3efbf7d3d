package tasks

import (
	"context"
	"fmt"

	"drover/convoy/api"
	"drover/convoy/internal/workspace"
	"drover/convoy/task"
	"drover/worktree"
)

// Discard takes a checkpoint of a settled task, and then clears its worktree away.
func (s *Service) Discard(ctx context.Context, ref task.Ref) (api.Closed, error) {
	t, release, err := s.Ledger.ClaimSettled(ctx, ref, task.OpDiscard)
	if err != nil {
		return api.Closed{}, err
	}
	defer release()
	defer s.Workspace.NoteUntidy(t.ID)()
	ctx = context.WithoutCancel(ctx)
	saved := make([]struct {
		repo       *worktree.Repo
		checkpoint worktree.Checkpoint
		err        error
	}, len(t.Workspaces))
	for i, w := range t.Workspaces {
		closing := &saved[i]
		closing.repo, closing.err = s.Git.Open(ctx, w.Repo)
		if closing.err == nil && t.EverStarted() {
			closing.checkpoint, closing.err = workspace.LastCheckpoint(ctx, closing.repo, t.ID, w)
		}
	}
	t, err = s.Ledger.Update(t.ID, func(t *task.Task) error {
		for i, closing := range saved {
			if closing.err == nil && closing.checkpoint.Commit != "" {
				workspace.RecordCheckpoint(&t.Workspaces[i], closing.checkpoint)
			}
			t.Workspaces[i].MergeQueue = nil
		}
		return t.Become(task.Discarded)
	})
	if err != nil {
		return api.Closed{}, err
	}
	closed := api.Closed{Task: s.Ledger.Summarize(t)}
	for i, part := range t.Parts() {
		if closing, w := saved[i], part.Workspace(); closing.err != nil {
			s.Workspace.Commands.Stop(t.ID)
			closed.Notes = append(closed.Notes, fmt.Sprintf("No checkpoint could be taken, so %s was left as it is: %v", w.Worktree, closing.err))
		} else {
			closed.Notes = append(closed.Notes, w.Say(s.Workspace.ClearAway(ctx, closing.repo, part)...)...)
		}
	}
	closed.Notes = append(closed.Notes, workspace.DropFolder(t)...)
	closed.Notes = append(closed.Notes, s.discardSubtasks(ctx, t)...)
	return closed, nil
}

// Restore brings a discarded task back, with its branch and its worktree.
func (s *Service) Restore(ctx context.Context, ref task.Ref) (api.Task, error) {
	t, release, err := s.Ledger.ClaimFor(ctx, ref, task.OpRestore)
	if err != nil {
		return api.Task{}, err
	}
	defer release()
	defer s.Workspace.NoteUntidy(t.ID)()
	if t.EverStarted() {
		if err := s.Workspace.Rebuild(ctx, t); err != nil {
			return api.Task{}, err
		}
	}
	if t, err = s.Ledger.Update(t.ID, func(t *task.Task) error { return t.Become(t.Before) }); err != nil {
		return api.Task{}, err
	}
	return s.Reopened(ctx, t.ID)
}

// Reopened returns a task that is back, after a look at the files that it was
// closed with. It is back even if that look fails.
func (s *Service) Reopened(ctx context.Context, id task.ID) (api.Task, error) {
	s.restoreSubtasks(ctx, id)
	_, _ = s.Reviews.Refresh(ctx, id.Whole())
	detail, err := s.Task(ctx, id.Whole())
	return detail.Task, err
}
