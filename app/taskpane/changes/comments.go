package changes

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/textview"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

const (
	overviewName = "Comments"
	// maxQuoted is how many lines of its code a comment shows.
	maxQuoted = 4
)

var commentMark = kit.Mark{Icon: theme.IconComment, Color: theme.Accent}

func commentKey(id int) string { return fmt.Sprint("comment ", id) }

// remarks counts what the overview lists.
func (t *Tab) remarks() int {
	n := len(t.review.Comments)
	for _, d := range t.drafts() {
		if d.Edits == 0 {
			n++
		}
	}
	return n
}

// addComments adds the comments and drafts of the file or, in the overview, all of them.
func (s *sheet) addComments() {
	t := s.tab
	drafts := t.drafts()
	for _, c := range t.review.Comments {
		if !t.overview && c.Path != t.path {
			continue
		}
		after := s.doc.find(c.Side, max(c.Line, c.EndLine))
		if i := slices.IndexFunc(drafts, func(d draft) bool { return d.Edits == c.ID }); i >= 0 {
			s.addDraft(after, drafts[i])
		} else {
			s.addComment(after, c)
		}
	}
	for _, d := range drafts {
		if d.Edits == 0 && (t.overview || d.Path == t.path) {
			s.addDraft(s.doc.place(d), d)
		}
	}
}

func (s *sheet) addOverview() {
	t := s.tab
	text := "Nothing goes with the next Continue yet"
	if n := t.pending(); n > 0 {
		text = "The next Continue takes " + task.Count(n, "comment") + " to the agent"
	}
	var steps []step
	if t.canComment() {
		steps = []step{{button("Comment on the whole work", theme.Accent, t.commentOnWhole), 'c'}}
	}
	s.add(-1, "", steps, noteRow(theme.IconComment, theme.Dim, text))
	s.addComments()
}

func (t *Tab) pending() (n int) {
	for _, c := range t.review.Comments {
		if c.State == task.CommentPending {
			n++
		}
	}
	return n
}

// where returns "line 4", "old lines 4–6", "this file" or, with full, "a.go:4".
func where(c task.Comment, full bool) string {
	lines := fmt.Sprint("line ", c.Line)
	if c.EndLine > c.Line {
		lines = fmt.Sprintf("lines %d–%d", c.Line, c.EndLine)
	}
	switch {
	case c.Path == "":
		return "the whole work"
	case full:
		return c.Place()
	case c.Line == 0:
		return "this file"
	case c.Side == task.SideOld:
		return "old " + lines
	}
	return lines
}

func (s *sheet) addComment(after int, c task.Comment) {
	t := s.tab
	who := "Your comment"
	fate := "goes with the next Continue"
	border := theme.Line
	if c.Author.Kind != task.AuthorUser {
		who = task.OneLine(cmp.Or(c.Author.Name, "A reviewer"), 60)
	}
	var steps []step
	if t.overview && t.index(c.Path) >= 0 {
		steps = append(steps, step{Button: button("Show", theme.Accent, func() { t.goTo(c.Path, commentKey(c.ID), c.Line > 0) })})
	}
	remove := func() { t.removeComment(c) }
	switch {
	case c.State == task.CommentSent:
		fate = fmt.Sprint("sent with attempt ", c.Attempt)
	case !t.canComment():
		fate = "never sent"
	case c.State == task.CommentProposed:
		fate = "sent only if you accept it"
		border = theme.Accent
		steps = append(steps, step{button("Accept", theme.Accent, func() { t.accept(c) }), 'a'}, step{button("Dismiss", theme.Dim, remove), deleteKey})
	default:
		steps = append(steps, step{button("Edit", theme.Dim, func() { t.editComment(c) }), 'e'}, step{button("Delete", theme.Dim, remove), deleteKey})
	}
	if c.State != task.CommentSent && !c.Outdated {
		s.commented = append(s.commented, stretch{c.Side, c.Line, max(c.Line, c.EndLine)})
	}
	var heading []textview.Span
	if c.Outdated {
		heading = []textview.Span{{Text: "Outdated · ", Style: textview.Style{Size: textview.Small, Color: theme.Warning}}}
	}
	heading = append(heading, textview.Span{Text: who + " on " + where(c, t.overview) + " · " + fate, Style: small})
	quoted := ""
	style := textview.Style{}
	if c.Outdated || t.overview {
		quoted = c.Code
	}
	if c.State == task.CommentSent {
		style.Color = theme.Dim
	}
	s.add(after, commentKey(c.ID), steps, s.card(border, heading, quoted, c.Text, style)...)
}

// card returns a heading, some quoted code and a text, in a box.
func (s *sheet) card(border fyne.ThemeColorName, heading []textview.Span, quoted, text string, style textview.Style) []textview.Row {
	card := &textview.Card{Fill: theme.Panel, Border: border, Indent: s.doc.indent()}
	rows := []textview.Row{{Card: card, Above: 6, Wrap: true, Spans: heading}}
	if quoted != "" {
		lines := strings.SplitN(quoted, "\n", maxQuoted+1)
		if len(lines) > maxQuoted {
			lines[maxQuoted] = "…"
		}
		for _, line := range lines {
			rows = append(rows, textview.Row{Card: card, Indent: 12, Rails: []float32{card.Indent + 12}, Spans: []textview.Span{{Text: line, Style: dimCode}}})
		}
	}
	return append(rows, textview.Row{Card: card, Wrap: true, Below: 6}.Lines(text, style)...)
}

func (t *Tab) canComment() bool { return !t.task.State.Closed() && t.review.To != "" }

func (t *Tab) accept(c task.Comment) {
	id := t.task.ID
	session.Do(t.session, nil, func(ctx context.Context, client *api.Client) error {
		return client.ChangeComment(ctx, id, c.ID, api.CommentChange{Accept: true})
	}, func(err error) {
		t.session.Report(err)
		t.Reload()
	})
}

// removeComment offers Undo for the user's own words, which come back as a new comment.
func (t *Tab) removeComment(c task.Comment) {
	again := t.draftOf(c)
	session.Do(t.session, nil, func(ctx context.Context, client *api.Client) error {
		return client.RemoveComment(ctx, again.Task, c.ID)
	}, func(err error) {
		t.session.Report(err)
		if err == nil && c.Author.Kind == task.AuthorUser {
			t.session.Toast(session.Toast{Text: "Comment deleted.", Undo: func() { t.restore(again) }})
		}
		t.Reload()
	})
}

// restore adds a comment again. If the engine refuses it, it stays as a draft.
func (t *Tab) restore(d draft) {
	t.keep(d)
	t.submit(d, t.session.Report)
}

// submit sends a draft to the engine, and forgets it once that has it.
func (t *Tab) submit(d draft, done func(error)) {
	session.Call(t.session, nil, func(ctx context.Context, c *api.Client) (task.Comment, error) {
		if d.Edits != 0 {
			return task.Comment{}, c.ChangeComment(ctx, d.Task, d.Edits, api.CommentChange{Text: d.Text})
		}
		return c.AddComment(ctx, d.Task, d.NewComment)
	}, func(added task.Comment, err error) {
		if err == nil {
			t.forget(d)
		}
		// The next review says the same, but the words must not vanish until then.
		if err == nil && d.Task == t.task.ID {
			if i := t.commentIndex(cmp.Or(d.Edits, added.ID)); i >= 0 {
				t.review.Comments[i].Text = d.Text
			} else if d.Edits == 0 {
				t.review.Comments = append(t.review.Comments, added)
			}
		}
		done(err)
		t.decorate()
		t.render()
		t.Reload()
	})
}

func (t *Tab) commentIndex(id int) int {
	return slices.IndexFunc(t.review.Comments, func(c task.Comment) bool { return c.ID == id })
}
