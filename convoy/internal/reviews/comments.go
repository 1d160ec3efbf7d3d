package reviews

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"drover/convoy/api"
	"drover/convoy/internal/workspace"
	"drover/convoy/review"
	"drover/convoy/task"
	"drover/worktree"
)

func checkComment(text string) (string, error) {
	text = strings.TrimSpace(task.CleanText(text))
	switch {
	case text == "":
		return "", task.Refuse(task.CodeInvalid, "The comment is empty; say what should change.")
	case len(text) > task.MaxComment:
		return "", task.Refuse(task.CodeInvalid, "The comment is longer than %d KiB; shorten it, or put the bulk in the prompt.", task.MaxComment>>10)
	}
	return text, nil
}

// anchor ties a comment to its lines in a source's file.
func anchor(ctx context.Context, s review.Source, c task.Comment) (task.Comment, error) {
	c.EndLine = cmp.Or(c.EndLine, c.Line)
	if c.EndLine < c.Line {
		c.Line, c.EndLine = c.EndLine, c.Line
	}
	tree, name, err := version(s, c.Side)
	if err != nil {
		return c, err
	}
	entry, err := s.Repo.Find(ctx, tree, name)
	switch {
	case err != nil:
		return c, err
	case entry.Mode == "" && c.Side == "" && c.Line == 0:
		// A deleted file has only an old side.
		c.Side = task.SideOld
		return anchor(ctx, s, c)
	case entry.Mode == "":
		return c, task.Refuse(task.CodeNotFound, "There is no file %s on that side of the changes. Check the path.", c.Path)
	case entry.Mode == task.ModeSubmodule:
		c.Line = 0
		c.EndLine = 0
	case c.Line != 0 || c.EndLine != 0:
		text, err := textOf(ctx, s, c.Side)
		if err != nil {
			return c, err
		}
		if c.Line < 1 || c.EndLine > len(text) {
			return c, task.Refuse(task.CodeInvalid, "%s has %s, so there is no %s. Check the numbers.", c.Path, task.Count(len(text), "line"), c.Place())
		}
		c.Code = review.Quote(text[c.Line-1 : c.EndLine])
	}
	c.Side = cmp.Or(c.Side, task.SideNew)
	c.Tree = tree
	c.Submodule = s.Inside.Submodule
	c.Path = path.Join(s.Inside.Submodule, name)
	return c, nil
}

// AddComment stores a comment of the user's.
func (s *Service) AddComment(ctx context.Context, ref task.Ref, n api.NewComment) (c task.Comment, err error) {
	c = task.Comment{Author: task.Author{Kind: task.AuthorUser}, Path: n.Path, Side: n.Side, Line: n.Line, EndLine: n.EndLine}
	if c.Text, err = checkComment(n.Text); err != nil {
		return c, err
	}
	t, repo, err := s.Ledger.OpenWorkspace(ctx, ref)
	if err != nil {
		return c, err
	}
	if t.State == task.Merged {
		return c, task.Refuse(task.CodeWrongState, "Task %s is merged, so no comment would reach its agent; start a new task.", t.ID)
	}
	if n.Path == "" {
		c.Side = ""
		c.Line = 0
		c.EndLine = 0
	} else if c, err = anchorShown(ctx, repo, t, n.ShownFile, c); err != nil {
		return c, err
	}
	if err := s.noteSeen(ctx, repo, t, n.View); err != nil {
		return c, err
	}
	if t, err = s.storeComments(t.Ref(), []task.Comment{c}); err != nil {
		return c, err
	}
	c = t.Review.Comments[len(t.Review.Comments)-1]
	c.Path = n.Path
	return c, nil
}

func anchorShown(ctx context.Context, repo *worktree.Repo, t task.Task, f api.ShownFile, c task.Comment) (task.Comment, error) {
	source, err := sourceOf(repo, *t.Workspace(), f)
	if err != nil {
		return c, err
	}
	if c, err = anchor(ctx, source, c); err != nil || c.Submodule != "" {
		return c, err
	}
	return c, repo.Hold(ctx, t.ID, c.Tree)
}

// AddComments stores comments that came from elsewhere. Each needs an Author and
// Text. Its Path and lines are those of its Tree, a commit or a tree, or else of
// the worktree as it is now. One whose place is not found is kept, as outdated.
// The caller may hold the task's lock.
func (s *Service) AddComments(ref task.Ref, comments []task.Comment) error {
	ctx := context.Background()
	t, repo, err := s.Ledger.OpenWorkspace(ctx, ref)
	if err != nil {
		return err
	}
	base, tree, err := workspace.AllWork(ctx, repo, t)
	if err != nil {
		return err
	}
	var kept []task.Comment
	for _, c := range comments {
		c.Text = task.Clip(strings.TrimSpace(c.Text), task.MaxComment)
		c.Author.Name = task.OneLine(c.Author.Name, 80)
		if c.Text == "" || hasSource(t.Review.Comments, c) {
			continue
		}
		if c.Path != "" {
			shown := api.ShownFile{View: task.View{From: base, To: cmp.Or(c.Tree, tree)}, Path: c.Path}
			if anchored, err := anchorShown(ctx, repo, t, shown, c); err == nil {
				c = anchored
			} else {
				c.Tree = ""
				c.Outdated = true
			}
		}
		kept = append(kept, c)
	}
	if kept != nil {
		_, err = s.storeComments(t.Ref(), kept)
	}
	return err
}

func hasSource(comments []task.Comment, c task.Comment) bool {
	return c.Source != "" && slices.ContainsFunc(comments, func(other task.Comment) bool { return other.Source == c.Source })
}

func (s *Service) storeComments(ref task.Ref, comments []task.Comment) (task.Task, error) {
	return s.Ledger.UpdateRef(ref, func(t *task.Task) error {
		r := &t.Review
		for _, c := range comments {
			if hasSource(r.Comments, c) || slices.Contains(r.Dismissed, c.Source) {
				continue
			}
			if len(r.Comments) >= task.MaxComments {
				return task.Refuse(task.CodeInvalid, "Task %s has %d comments, which is the limit; remove some that were sent.", t.ID, task.MaxComments)
			}
			if c.Path != "" {
				c.Workspace = t.Workspace().Name
			}
			r.LastComment++
			c.ID = r.LastComment
			c.State = task.CommentProposed
			c.Attempt = 0
			c.Created = time.Now().UTC()
			if c.Author.Kind == task.AuthorUser {
				c.State = task.CommentPending
			}
			r.Comments = append(r.Comments, c)
		}
		return nil
	})
}

// changeComment holds the task's lock, so that no Continue sends a comment while it changes.
func (s *Service) changeComment(ctx context.Context, ref task.Ref, id int, change func(t *task.Task, at int) error) error {
	t, release, err := s.Ledger.Claim(ctx, ref)
	if err != nil {
		return err
	}
	defer release()
	_, err = s.Ledger.Update(t.ID, func(t *task.Task) error {
		at := slices.IndexFunc(t.Review.Comments, func(c task.Comment) bool { return c.ID == id })
		if at < 0 {
			return task.Refuse(task.CodeNotFound, "Task %s has no comment %d; `drover comment list %[1]s` shows them.", t.ID, id)
		}
		return change(t, at)
	})
	return err
}

// ChangeComment edits or accepts a comment that is not sent yet.
func (s *Service) ChangeComment(ctx context.Context, ref task.Ref, id int, change api.CommentChange) error {
	return s.changeComment(ctx, ref, id, func(t *task.Task, at int) (err error) {
		c := &t.Review.Comments[at]
		if t.StateOf(*c) == task.CommentSent {
			return task.Refuse(task.CodeWrongState, "Comment %d went to the agent with attempt %d; write a new one.", id, c.Attempt)
		}
		if change.Accept {
			c.State = task.CommentPending
			c.Attempt = 0
		}
		if change.Text != "" || !change.Accept {
			c.Text, err = checkComment(change.Text)
		}
		return err
	})
}

// RemoveComment deletes a comment. One from elsewhere does not come back.
func (s *Service) RemoveComment(ctx context.Context, ref task.Ref, id int) error {
	return s.changeComment(ctx, ref, id, func(t *task.Task, at int) error {
		if source := t.Review.Comments[at].Source; source != "" {
			t.Review.Dismissed = append(t.Review.Dismissed, source)
		}
		t.Review.Comments = slices.Delete(t.Review.Comments, at, at+1)
		return nil
	})
}

// CommentsOn returns the comments on a task's chosen workspace, and on the whole work.
func CommentsOn(t task.Task) []task.Comment {
	return slices.DeleteFunc(slices.Clone(t.Review.Comments), func(c task.Comment) bool { return c.Path != "" && c.Workspace != t.Workspace().Name })
}

// placeComments gives a review the task's comments, each where its code now is.
func (s *Service) placeComments(ctx context.Context, t task.Task, sources []review.Source, r *task.Review) {
	r.Comments = []task.Comment{}
	for _, c := range CommentsOn(t) {
		if c.Tree != "" {
			c = s.follow(ctx, sources, c)
		}
		if c.Side == task.SideOld {
			if at := slices.IndexFunc(r.Files, func(f task.ReviewFile) bool { return f.OldPath == c.Path }); at >= 0 {
				c.Path = r.Files[at].Path
			}
		}
		c.State = t.StateOf(c)
		if c.State != task.CommentSent {
			c.Attempt = 0
		}
		r.Comments = append(r.Comments, c)
	}
	unsent := unsentOn(r.Comments, &t)
	for i := range r.Files {
		r.Files[i].Comments = unsent[r.Files[i].Path]
	}
}

func unsentOn(comments []task.Comment, t *task.Task) map[string]int {
	counts := map[string]int{}
	for _, c := range comments {
		if t.StateOf(c) != task.CommentSent {
			counts[c.Path]++
		}
	}
	return counts
}

// follow moves a comment to its side of a review. What cannot be followed is outdated.
func (s *Service) follow(ctx context.Context, sources []review.Source, c task.Comment) task.Comment {
	at := slices.IndexFunc(sources, func(source review.Source) bool { return source.Inside.Submodule == c.Submodule })
	if at >= 0 {
		source := sources[at]
		inner := c
		if c.Side == task.SideOld {
			source.To = source.From
		}
		source.From = c.Tree
		source.IgnoreWhitespace = false
		source.Inside = task.Inside{}
		inner.Path = strings.TrimPrefix(c.Path, c.Submodule+"/")
		if moved, err := s.State.reader.Follow(ctx, source, inner); err == nil {
			moved.Path = path.Join(c.Submodule, moved.Path)
			return moved
		}
	}
	c.Outdated = true
	return c
}

// WithComments returns a follow-up's whole prompt, and the change that records
// its comments as sent with the task's newest attempt. The caller holds the task's lock.
func (s *Service) WithComments(ctx context.Context, t task.Task, prompt string) (whole string, send func(*task.Task), err error) {
	comments := slices.DeleteFunc(slices.Clone(t.Review.Comments), func(c task.Comment) bool { return t.StateOf(c) != task.CommentPending })
	for _, part := range t.Parts() {
		if len(comments) == 0 {
			break
		}
		// A worktree that cannot be read is for the attempt to report.
		r, _ := s.Review(ctx, part.Ref(), api.ReviewQuery{})
		for _, placed := range r.Comments {
			if at := slices.IndexFunc(comments, func(c task.Comment) bool { return c.ID == placed.ID }); at >= 0 {
				comments[at] = placed
			}
		}
	}
	slices.SortStableFunc(comments, func(a, b task.Comment) int {
		return cmp.Or(cmp.Compare(a.Workspace, b.Workspace), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line))
	})
	whole = task.WithComments(prompt, comments)
	if len(whole) > task.MaxPrompt && len(prompt) <= task.MaxPrompt {
		return "", nil, task.Refuse(task.CodeInvalid, "The prompt and its comments are larger than 1 MiB; shorten it, or remove some comments.")
	}
	return whole, func(t *task.Task) {
		for i, c := range t.Review.Comments {
			if slices.ContainsFunc(comments, func(sent task.Comment) bool { return sent.ID == c.ID }) {
				t.Review.Comments[i].State = task.CommentSent
				t.Review.Comments[i].Attempt = t.Last().Number
			}
		}
		for i := range t.Workspaces {
			r := &t.Workspaces[i].Review
			r.Reviewed = cmp.Or(r.Seen, r.Reviewed)
			r.Seen = task.Sighting{}
		}
	}, task.CheckPrompt(whole)
}
