package reviews

import (
	"cmp"
	"context"
	"io"
	"slices"
	"time"

	"drover/convoy/api"
	"drover/convoy/review"
	"drover/convoy/task"
	"drover/worktree"
)

// shownFile is a file of a review, opened.
type shownFile struct {
	task task.Task
	// repo is the workspace's, even for a file of a submodule.
	repo *worktree.Repo
	review.Source
}

func (s *Service) openFile(ctx context.Context, ref task.Ref, shown api.ShownFile) (f shownFile, err error) {
	if err := worktree.CheckPath(shown.Path); err != nil {
		return f, err
	}
	if f.task, f.repo, err = s.Ledger.OpenWorkspace(ctx, ref); err != nil {
		return f, err
	}
	f.Source, err = sourceOf(f.repo, *f.task.Workspace(), shown)
	return f, err
}

// version returns the tree and the path of one side of a source's file.
func version(s review.Source, side task.Side) (tree, path string, err error) {
	switch side {
	case task.SideOld:
		return s.From, cmp.Or(s.OldPath, s.Path), nil
	case task.SideNew, "":
		return s.To, s.Path, nil
	}
	return "", "", task.Refuse(task.CodeInvalid, "A diff has no side %q; use old or new.", task.Clip(string(side), 40))
}

// blobOf returns the contents on one side of a source's file, if they are no larger than limit.
func blobOf(ctx context.Context, s review.Source, side task.Side, limit int64) (string, error) {
	tree, path, err := version(s, side)
	if err != nil {
		return "", err
	}
	entry, err := s.Repo.Find(ctx, tree, path)
	switch {
	case err != nil:
		return "", err
	case entry.Mode == "" || entry.Mode == task.ModeSubmodule:
		return "", task.Refuse(task.CodeNotFound, "The %s side of these changes has no file %s. Check the path and the side.", cmp.Or(side, task.SideNew), path)
	case entry.Size > limit:
		return "", task.Refuse(task.CodeInvalid, "%s is larger than %d MiB, which is too large to show. Open it from the worktree.", path, limit>>20)
	}
	return entry.Blob, nil
}

// textOf returns the lines on one side of a source's file.
func textOf(ctx context.Context, s review.Source, side task.Side) ([]string, error) {
	blob, err := blobOf(ctx, s, side, worktree.MaxText)
	if err != nil {
		return nil, err
	}
	return review.Text(ctx, s.Repo, blob)
}

// Diff returns a page of one file's diff.
func (s *Service) Diff(ctx context.Context, ref task.Ref, shown api.ShownFile, offset, limit int) (task.FileDiff, error) {
	f, err := s.openFile(ctx, ref, shown)
	if err != nil {
		return task.FileDiff{}, err
	}
	document, err := s.State.reader.Read(ctx, f.Source)
	if err != nil {
		return task.FileDiff{}, err
	}
	marks, err := s.Store.Marks(f.task.ID)
	return document.Page(offset, min(cmp.Or(max(limit, 0), api.DiffPage), api.MaxDiffPage), marks), err
}

// Context returns unchanged lines that a file's diff leaves out.
func (s *Service) Context(ctx context.Context, ref task.Ref, shown api.ShownFile, gap task.Gap) ([]task.DiffLine, error) {
	f, err := s.openFile(ctx, ref, shown)
	if err != nil {
		return nil, err
	}
	text, err := textOf(ctx, f.Source, task.SideNew)
	gap, _ = gap.First(api.MaxDiffPage)
	return review.Context(text, gap), err
}

// Content writes one side of a file.
func (s *Service) Content(ctx context.Context, w io.Writer, ref task.Ref, shown api.ShownFile, side task.Side) error {
	f, err := s.openFile(ctx, ref, shown)
	if err != nil {
		return err
	}
	blob, err := blobOf(ctx, f.Source, side, api.MaxContent)
	if err != nil {
		return err
	}
	return f.Repo.CopyBlob(ctx, w, blob)
}

// Mark sets or clears the viewed marks of a file's hunks.
func (s *Service) Mark(ctx context.Context, ref task.Ref, m api.Mark) (task.ReviewFile, error) {
	f, err := s.openFile(ctx, ref, m.ShownFile)
	if err != nil {
		return task.ReviewFile{}, err
	}
	files, err := s.State.reader.Summarize(ctx, f.Source, s.Workspace.QuickScanner(ctx, f.repo, f.task))
	if err != nil {
		return task.ReviewFile{}, err
	}
	file, found := review.Find(files, m.Path)
	if !found || slices.ContainsFunc(m.Hunks, func(id string) bool { return !slices.Contains(file.IDs, id) }) {
		return task.ReviewFile{}, task.Refuse(task.CodeNotFound, "These changes have no such hunk of %s. Look at them again.", m.Path)
	}
	weakening, err := s.State.reader.WeakeningFlags(ctx, f.Source, s.checksToReview(ctx, f.repo, f.task))
	if err != nil {
		return task.ReviewFile{}, err
	}
	file.Flags = slices.Concat(weakening[file.Path], file.Flags)
	if len(m.Hunks) == 0 {
		m.Hunks = file.IDs
	}
	if m.Viewed {
		if err := s.noteSeen(ctx, f.repo, f.task, m.View); err != nil {
			return task.ReviewFile{}, err
		}
	}
	if err := s.Store.SetMarks(f.task.ID, m.Hunks, m.Viewed); err != nil {
		return task.ReviewFile{}, err
	}
	marks, err := s.Store.Marks(f.task.ID)
	marked := file.Marked(marks)
	if unsent := unsentOn(CommentsOn(f.task), &f.task); err == nil {
		marked.Comments = unsent[marked.Path]
	}
	holds := slices.ContainsFunc(marked.Flags, func(flag task.Flag) bool { return flag.Kind.Holds() })
	if err == nil && holds && marked.Viewed == marked.Hunks && m.Base != "" {
		err = s.acceptLookedAt(ctx, f.repo, f.task, m.View, marked.Path)
	}
	return marked, err
}

// sight keeps the new side of a view from garbage collection, and dates it.
func sight(ctx context.Context, repo *worktree.Repo, t task.Task, v task.View) (task.Sighting, error) {
	seen := task.Sighting{Base: v.Base, Tree: v.To, At: time.Now().UTC()}
	if t.State.Closed() {
		// Its checkpoints hold both trees, and it is to have no refs in the repository.
		return seen, nil
	}
	if err := repo.Hold(ctx, t.ID, v.To); err != nil {
		return seen, err
	}
	return seen, repo.Hold(ctx, t.ID, v.Base)
}

// noteSeen records that the user is reviewing a view. One attempt's changes are not the whole work.
func (s *Service) noteSeen(ctx context.Context, repo *worktree.Repo, t task.Task, v task.View) error {
	if seen := t.Workspace().Review.Seen; v.Scope == task.ScopeAttempt || v.Base == "" || seen.Tree == v.To && seen.Base == v.Base {
		return nil
	}
	seen, err := sight(ctx, repo, t, v)
	if err != nil {
		return err
	}
	_, err = s.Ledger.UpdateRef(t.Ref(), func(t *task.Task) error {
		t.Workspace().Review.Seen = seen
		return nil
	})
	return err
}

// FinishReview makes the new side of a view the start of the next review, and releases the holds that it shows.
func (s *Service) FinishReview(ctx context.Context, ref task.Ref, v task.View) error {
	t, repo, err := s.Ledger.OpenWorkspace(ctx, ref)
	if err != nil {
		return err
	}
	seen, err := sight(ctx, repo, t, v)
	if err != nil {
		return err
	}
	_, err = s.Ledger.UpdateRef(t.Ref(), func(t *task.Task) error {
		t.Workspace().Review.Reviewed = seen
		t.Workspace().Review.Seen = task.Sighting{}
		return nil
	})
	if err != nil {
		return err
	}
	return s.acceptLookedAt(ctx, repo, t, v, "")
}
