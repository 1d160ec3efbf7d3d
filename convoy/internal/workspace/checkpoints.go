package workspace

import (
	"context"
	"errors"

	"drover/convoy/internal/ledger"
	"drover/convoy/task"
	"drover/worktree"
)

// AllWork returns the two trees between which all of a task's work lies.
func AllWork(ctx context.Context, repo *worktree.Repo, t task.Task) (from, to string, err error) {
	w := *t.Workspace()
	if w.Checkpoint == "" && t.Last().From == nil {
		// The worktree may be half made, and its missing files are not deletions.
		base, err := repo.Sight(ctx, w, w.BaseCommit)
		return base.Tree, base.Tree, err
	}
	return repo.Current(ctx, w)
}

// Checkpoint commits the whole of each workspace under label, and takes its inventory for a verdict.
func (s *Service) Checkpoint(ctx context.Context, t task.Task, label string) (checkpoints []worktree.Checkpoint, err error) {
	for _, part := range t.Parts() {
		// One that fails must not leave the others unsaved.
		err = errors.Join(err, s.Ledger.EachRepo(ctx, []task.Task{part}, func(_ task.Task, repo *worktree.Repo) error {
			if err := repo.CatchUpSubmodules(ctx, *part.Workspace()); err != nil {
				// The work must be saved all the same.
				ledger.Log(t.ID).Warn("the submodules could not be read", "error", err)
			}
			checkpoint, err := repo.CheckpointWithInventory(ctx, t.ID, *part.Workspace(), label)
			checkpoints = append(checkpoints, checkpoint)
			return err
		}))
	}
	if err != nil {
		return nil, err
	}
	return checkpoints, nil
}

func RecordCheckpoints(t *task.Task, checkpoints []worktree.Checkpoint) {
	for i, checkpoint := range checkpoints {
		RecordCheckpoint(&t.Workspaces[i], checkpoint)
	}
}

func RecordCheckpoint(w *task.Workspace, checkpoint worktree.Checkpoint) {
	w.Checkpoint = checkpoint.Commit
	w.Head = checkpoint.Head
	w.Stat = checkpoint.Stat
	w.Large = checkpoint.Large
	w.NoteTakenIn(checkpoint.TakenIn...)
	w.TakenInAt = checkpoint.Head
}
