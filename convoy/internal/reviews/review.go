package reviews

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"drover/convoy/api"
	"drover/convoy/internal/workspace"
	"drover/convoy/review"
	"drover/convoy/task"
	"drover/worktree"
)

// scoped is the view that a scope gives now.
type scoped struct {
	task.View
	// current says that To is the worktree as it is now.
	current bool
	// base and tree are all of the work as it is now.
	base, tree string
}

func (s *Service) scope(ctx context.Context, repo *worktree.Repo, t task.Task, q api.ReviewQuery) (v scoped, err error) {
	if q.Attempt != 0 && q.Scope == "" {
		q.Scope = task.ScopeAttempt
	}
	if v.base, v.tree, err = workspace.AllWork(ctx, repo, t); err != nil {
		return v, err
	}
	v.View = task.View{Scope: cmp.Or(q.Scope, task.ScopeAll), From: v.base, To: v.tree, Base: v.base, IgnoreWhitespace: q.IgnoreWhitespace}
	switch {
	case v.Scope == task.ScopeAttempt:
		if _, err = s.Ledger.FindAttempt(t.ID.Whole(), q.Attempt); err == nil {
			err = v.narrowTo(ctx, repo, t, t.Attempts[q.Attempt-1])
		}
	case q.Attempt != 0 || v.Scope != task.ScopeAll && v.Scope != task.ScopeSinceReview:
		err = task.Refuse(task.CodeInvalid, "Choose one scope: all changes, one attempt, or those since the last review.")
	case v.Scope == task.ScopeSinceReview && t.Workspace().Review.Reviewed.Tree != "":
		v.From, err = repo.Transplant(ctx, t.Workspace().Review.Reviewed, v.Base)
	}
	v.current = v.To == v.tree
	return v, err
}

func (v *scoped) narrowTo(ctx context.Context, repo *worktree.Repo, t task.Task, a task.Attempt) error {
	w := *t.Workspace()
	if a.From == nil {
		v.To = v.From
		return nil
	}
	if a.Checkpoints != nil {
		left, err := repo.Sight(ctx, w, a.Checkpoints[t.Index()])
		if err != nil {
			return err
		}
		v.Base = left.Base
		v.To = left.Tree
	}
	found, err := repo.Sight(ctx, w, a.From[t.Index()])
	if err == nil {
		v.From, err = repo.Transplant(ctx, found, v.Base)
	}
	return err
}

// Changes lists what one attempt changed or, for attempt 0, all of the task's work.
func (s *Service) Changes(ctx context.Context, ref task.Ref, attempt int) (task.Changes, error) {
	t, repo, err := s.Ledger.OpenWorkspace(ctx, ref)
	if err != nil {
		return task.Changes{}, err
	}
	var v scoped
	if attempt >= 1 && attempt <= len(t.Attempts) && t.Attempts[attempt-1].Checkpoints != nil {
		// Its checkpoint holds all of it, so the worktree need not be read.
		err = v.narrowTo(ctx, repo, t, t.Attempts[attempt-1])
	} else {
		v, err = s.scope(ctx, repo, t, api.ReviewQuery{Attempt: attempt})
	}
	if err != nil {
		return task.Changes{}, err
	}
	return repo.Changes(ctx, v.From, v.To)
}

// Review lists a task's changes with their flags, viewed counts and comments.
func (s *Service) Review(ctx context.Context, ref task.Ref, q api.ReviewQuery) (task.Review, error) {
	t, repo, err := s.Ledger.OpenWorkspace(ctx, ref)
	if err != nil {
		return task.Review{}, err
	}
	v, err := s.scope(ctx, repo, t, q)
	if err != nil {
		return task.Review{}, err
	}
	if t, err = s.NoteWork(ctx, repo, t, v.base, v.tree); err != nil {
		return task.Review{}, err
	}
	sources, err := sourcesOf(ctx, repo, *t.Workspace(), v)
	if err != nil {
		return task.Review{}, err
	}
	marks, err := s.Store.Marks(t.ID)
	if err != nil {
		return task.Review{}, err
	}
	r := task.Review{View: v.View, Workspace: t.Workspace().Name, Files: []task.ReviewFile{}, Current: v.current, Edited: t.Edited(), LastReview: t.Workspace().Review.Reviewed.At}
	r.LeftOut = t.Workspace().LeftOut
	if undoable := t.Undoable(); undoable != nil {
		r.Undo = undoable.What
	}
	checks := s.checksToReview(ctx, repo, t)
	scanner := s.Workspace.QuickScanner(ctx, repo, t)
	for _, source := range sources {
		files, err := s.State.reader.Summarize(ctx, source, scanner)
		if err != nil {
			return task.Review{}, err
		}
		weakening, err := s.State.reader.WeakeningFlags(ctx, source, checks)
		if err != nil {
			return task.Review{}, err
		}
		for _, file := range files {
			file.Flags = slices.Concat(weakening[file.Path], file.Flags)
			r.Add(file.Marked(marks))
		}
	}
	s.placeComments(ctx, t, sources, &r)
	r.Files = r.Files[max(0, min(q.Offset, len(r.Files))):]
	if q.Limit > 0 {
		r.Files = r.Files[:min(q.Limit, len(r.Files))]
	}
	return r, ctx.Err()
}

// sourcesOf returns the diff of the repository, and then of each submodule that has one.
func sourcesOf(ctx context.Context, repo *worktree.Repo, w task.Workspace, v scoped) ([]review.Source, error) {
	// No checkpoint holds a submodule's uncommitted edits, so they are not one attempt's.
	submodules, err := repo.Submodules(ctx, w, v.From, v.To, v.Scope != task.ScopeAttempt)
	if err != nil {
		return nil, err
	}
	var sources []review.Source
	for _, inside := range append([]task.Inside{{}}, submodules...) {
		source, err := sourceOf(repo, w, api.ShownFile{View: v.View, Inside: inside})
		if err != nil {
			return nil, err
		}
		sources = append(sources, source)
	}
	return sources, nil
}

// sourceOf returns the diff that a file was shown in, with the paths that its own repository uses.
func sourceOf(repo *worktree.Repo, w task.Workspace, f api.ShownFile) (s review.Source, err error) {
	s = review.Source{Repo: repo, Inside: f.Inside, Comparison: worktree.Comparison{
		From: f.From, To: f.To, IgnoreWhitespace: f.IgnoreWhitespace, Path: f.Path, OldPath: f.OldPath,
	}}
	if in := f.Inside; in.Submodule != "" {
		s.From = in.From
		s.To = in.To
		s.Path = strings.TrimPrefix(f.Path, in.Submodule+"/")
		s.OldPath = strings.TrimPrefix(f.OldPath, in.Submodule+"/")
		s.Repo, err = repo.Inside(w, in.Submodule)
	}
	return s, err
}

// Patch writes all of a task's work as a patch. That of a whole linked task has each project in its folder.
func (s *Service) Patch(ctx context.Context, w io.Writer, ref task.Ref) error {
	t, err := s.Store.FindRef(ref)
	if err != nil {
		return err
	}
	parts := t.ChosenParts()
	return s.Ledger.EachRepo(ctx, parts, func(part task.Task, repo *worktree.Repo) error {
		from, to, err := workspace.AllWork(ctx, repo, part)
		switch {
		case err != nil:
			return err
		case len(parts) > 1:
			return repo.PatchUnder(ctx, w, part.Workspace().Name, from, to)
		}
		return repo.Patch(ctx, w, from, to)
	})
}
