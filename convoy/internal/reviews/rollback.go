package reviews

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"drover/convoy/api"
	"drover/convoy/internal/workspace"
	"drover/convoy/review"
	"drover/convoy/task"
	"drover/worktree"
)

// rollback is a revert, a rewind or an undo that has been worked out.
type rollback struct {
	to   worktree.Rollback
	done string
	// record is nil for an undo.
	record *task.Rollback
}

// planner works out a rollback from a checkpoint of the worktree as it is now.
type planner func(t task.Task, repo *worktree.Repo, now worktree.Checkpoint) (rollback, error)

func savedName(index int) string { return "saved-" + strconv.Itoa(index+1) }

// rollBack saves the worktree, changes it as plan says, and saves it again.
func (s *Service) rollBack(ctx context.Context, ref task.Ref, op task.Op, plan planner) (api.RolledBack, error) {
	t, release, err := s.Ledger.ClaimSettled(ctx, ref, op)
	if err != nil {
		return api.RolledBack{}, err
	}
	defer release()
	if err := t.RequireChoice(); err != nil {
		return api.RolledBack{}, err
	}
	w := *t.Workspace()
	repo, err := s.Git.Open(ctx, w.Repo)
	if err != nil {
		return api.RolledBack{}, err
	}
	if _, err := repo.Ensure(ctx, t.ID, w); err != nil {
		return api.RolledBack{}, err
	}
	before, err := repo.Checkpoint(ctx, t.ID, w, savedName(len(t.Workspace().Review.Rollbacks)))
	if err != nil {
		return api.RolledBack{}, err
	}
	step, err := plan(t, repo, before)
	if err != nil {
		return api.RolledBack{}, err
	}

	// A client that goes away must not leave it half done.
	ctx = context.WithoutCancel(ctx)
	if err := repo.RollBack(ctx, w, before, step.to); err != nil {
		return api.RolledBack{}, err
	}
	after, err := repo.Checkpoint(ctx, t.ID, w, "rolled-back")
	if err != nil {
		return api.RolledBack{}, fmt.Errorf("the worktree was changed, and what it held is in commit %s, but its new state could not be saved: %w", before.Commit, err)
	}
	s.State.revise(t.ID)
	t, err = s.Ledger.UpdateRef(t.Ref(), func(t *task.Task) error {
		workspace.RecordCheckpoint(t.Workspace(), after)
		step.keep(t, before, after)
		return nil
	})
	if err != nil {
		return api.RolledBack{}, err
	}
	t, err = s.RefreshPart(ctx, repo, t)
	if err != nil {
		return api.RolledBack{}, err
	}
	if left, err := repo.Changes(ctx, step.to.Tree, after.Tree); err == nil && len(left.Files) > 0 {
		step.done += fmt.Sprintf(" Left alone, to spare ignored files or submodules: %s", left.Files[0].Path)
		if len(left.Files) > 1 {
			step.done += fmt.Sprintf(" and %d more", len(left.Files)-1)
		}
		step.done += "."
	}
	return api.RolledBack{Task: s.Ledger.Summarize(t), Done: step.done}, nil
}

func (step rollback) keep(t *task.Task, before, after worktree.Checkpoint) {
	if r := step.record; r != nil {
		r.Notice = t.Workspace().Say(r.Notice)[0]
		r.Before = before.Commit
		r.Tree = after.Tree
		r.Head = after.Head
		r.Attempt = t.Last().Number
		r.At = time.Now().UTC()
		t.Workspace().Review.Rollbacks = append(t.Workspace().Review.Rollbacks, *r)
		t.Notices = append(t.Notices, r.Notice)
		return
	}
	undone := t.Undoable()
	undone.Undone = true
	if at := slices.Index(t.Notices, undone.Notice); at >= 0 {
		t.Notices = slices.Delete(t.Notices, at, at+1)
	}
}

// UndoRollback takes back the newest revert or rewind since the last attempt.
func (s *Service) UndoRollback(ctx context.Context, ref task.Ref) (api.RolledBack, error) {
	return s.rollBack(ctx, ref, task.OpUndoRollback, func(t task.Task, repo *worktree.Repo, now worktree.Checkpoint) (rollback, error) {
		done := t.Undoable()
		if done == nil {
			return rollback{}, task.Refuse(task.CodeWrongState, "Task %s has no revert or rewind to undo since its last attempt; `drover checkpoints %[1]s` lists what it can be rewound to.", t.ID)
		}
		to, err := repo.UndoOf(ctx, *t.Workspace(), *done, now)
		return rollback{to: to, done: "Undid " + done.What + "."}, err
	})
}

// Revert takes back a file or a hunk, unless it changed since it was shown.
func (s *Service) Revert(ctx context.Context, ref task.Ref, r api.Revert) (api.RolledBack, error) {
	if err := worktree.CheckPath(r.Path); err != nil {
		return api.RolledBack{}, err
	}
	return s.rollBack(ctx, ref, task.OpRevert, func(t task.Task, repo *worktree.Repo, now worktree.Checkpoint) (rollback, error) {
		source, err := sourceOf(repo, *t.Workspace(), r.ShownFile)
		if err != nil {
			return rollback{}, err
		}
		shown, err := s.State.reader.Read(ctx, source)
		if err != nil {
			return rollback{}, err
		}
		if r.Inside.Submodule != "" || shown.File.Mode == task.ModeSubmodule || shown.File.OldMode == task.ModeSubmodule {
			return rollback{}, task.Refuse(task.CodeInvalid, "No checkpoint holds a submodule's files, so reverting %s could not be undone. Use Git in the submodule, or ask the agent.", r.Path)
		}
		if _, found := shown.Hunk(r.Hunk); r.Hunk != "" && !found {
			return rollback{}, changedSinceShown(r.Path)
		}
		var entries []worktree.Entry
		what := task.OneLine(r.Path, 300)
		if r.Hunk != "" && shown.Divisible() {
			entries, what, err = s.withoutHunk(ctx, source, r.Hunk, now.Tree)
		} else {
			entries, err = withoutFile(ctx, source, shown.File, now.Tree)
		}
		if err != nil {
			return rollback{}, err
		}
		tree, err := repo.TreeWith(ctx, now.Tree, entries...)
		return rollback{to: worktree.Rollback{Tree: tree}, done: "Reverted " + what + ".", record: &task.Rollback{
			Kind: task.CheckpointRevert, What: "reverting " + what,
			Notice: "The user reverted changes to " + what + ". Do not make them again unless asked.",
		}}, err
	})
}

func changedSinceShown(path string) error {
	return task.Refuse(task.CodeChanged, "%s has changed since it was shown, so nothing was reverted. Look at it again.", path)
}

func withoutFile(ctx context.Context, s review.Source, file task.FileChange, now string) ([]worktree.Entry, error) {
	shown := []worktree.Entry{{Path: file.Path, Mode: file.Mode, Blob: file.Blob}}
	if file.OldPath != "" {
		shown = append(shown, worktree.Entry{Path: file.OldPath})
	}
	for _, was := range shown {
		if is, err := s.Repo.Find(ctx, now, was.Path); err != nil {
			return nil, err
		} else if is.Mode != was.Mode || is.Blob != was.Blob {
			return nil, changedSinceShown(was.Path)
		}
	}
	return []worktree.Entry{{Path: file.Path}, {Path: cmp.Or(file.OldPath, file.Path), Mode: file.OldMode, Blob: file.OldBlob}}, nil
}

// withoutHunk looks for the hunk in the worktree as it is now, so that edits
// elsewhere in its file are no obstacle, and are kept.
func (s *Service) withoutHunk(ctx context.Context, source review.Source, id, now string) (entries []worktree.Entry, what string, err error) {
	source.To = now
	d, err := s.State.reader.Read(ctx, source)
	if _, gone := errors.AsType[*task.Refusal](err); gone {
		return nil, "", changedSinceShown(source.Path)
	} else if err != nil {
		return nil, "", err
	}
	hunk, found := d.Hunk(id)
	if !found {
		return nil, "", changedSinceShown(source.Path)
	}
	if d.Truncated && hunk.End == d.Total {
		return nil, "", task.Refuse(task.CodeInvalid, "That hunk of %s is too long to be shown whole. Revert the file instead.", source.Path)
	}
	before, err := textOf(ctx, source, task.SideOld)
	if err != nil {
		return nil, "", err
	}
	after, err := textOf(ctx, source, task.SideNew)
	if err != nil {
		return nil, "", err
	}
	blob, err := source.Repo.WriteBlob(ctx, d.Without(hunk, before, after))
	what = fmt.Sprintf("%s near line %d", task.OneLine(source.Path, 300), d.FirstChange(hunk))
	return []worktree.Entry{{Path: source.Path, Mode: d.File.Mode, Blob: blob}}, what, err
}
