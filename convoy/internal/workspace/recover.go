package workspace

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"drover/convoy/internal/folders"
	"drover/convoy/internal/ledger"
	"drover/convoy/task"
	"drover/worktree"
)

// NoteUntidy notes, until done, that a task's worktree is being removed or
// brought back, so that the next engine can finish what a crash cuts short.
func (s *Service) NoteUntidy(id task.ID) (done func()) {
	note := filepath.Join(folders.UntidyFolder(s.Home), string(id))
	// Without the note, the worst is a leftover that `drover disk` lists.
	_ = os.MkdirAll(filepath.Dir(note), 0o700)
	_ = os.WriteFile(note, nil, 0o600)
	return func() { _ = os.Remove(note) }
}

func (s *Service) UntidyTasks() (ids []task.ID) {
	notes, _ := os.ReadDir(folders.UntidyFolder(s.Home))
	for _, note := range notes {
		ids = append(ids, task.ID(note.Name()))
	}
	return ids
}

// Tidy leaves a closed task with no worktree, and an open one with none that is half made.
func (s *Service) Tidy(ctx context.Context, id task.ID) error {
	t, release, err := s.Ledger.Claim(ctx, id.Whole())
	if err != nil {
		return err
	}
	defer release()
	defer s.NoteUntidy(id)()
	if t.State.Active() {
		return nil
	}
	ctx = context.WithoutCancel(ctx)
	if !t.State.Closed() {
		return s.DropHalfMade(ctx, t)
	}
	defer DropFolder(t)
	return s.Ledger.EachRepo(ctx, t.Parts(), func(part task.Task, repo *worktree.Repo) error {
		// One that has been edited since stays, as it would have without the crash.
		w := *part.Workspace()
		if place, sound := repo.Place(w); !sound || place.Holds(ctx, cmp.Or(w.Checkpoint, w.BaseCommit)) {
			for _, note := range s.ClearAway(ctx, repo, part) {
				ledger.Log(id).Info("tidied after a crash", "note", note)
			}
		}
		return nil
	})
}

func (s *Service) DropHalfMade(ctx context.Context, t task.Task) error {
	return s.Ledger.EachRepo(ctx, t.Parts(), func(part task.Task, repo *worktree.Repo) error {
		return repo.DropHalfMade(ctx, t.ID, *part.Workspace())
	})
}
