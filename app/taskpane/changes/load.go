package changes

import (
	"context"
	"maps"
	"slices"

	"drover/app/session"
	"drover/convoy/api"
	"drover/convoy/task"
)

// around is how many unchanged lines are shown on each side of a comment.
const around = 3

// page is the state of the file on screen.
type page struct {
	doc   *document
	sheet *sheet
	// viewed holds the marks by hunk, and counted how many the engine should know of.
	viewed  map[string]bool
	counted int
	colours colours

	// opened is the context that the user asked for, and unfolded the hunks.
	opened   []stretch
	unfolded []string
	// revealed says that the user asked for a diff that starts out folded.
	revealed bool
	// away says that the tab has been off screen since the file was last loaded.
	away bool
	// arrive runs once all of the diff is there.
	arrive func()

	loading, colouring session.Latest
}

// turnPage forgets the file on screen.
func (t *Tab) turnPage() {
	t.page.loading.Cancel()
	t.page.colouring.Cancel()
	t.page = page{}
	t.View.SetRows(nil)
}

// request is all that it takes to make a document off the UI goroutine.
type request struct {
	id  task.ID
	doc *document
	// was is the version on screen, if any, and current says that its diff still holds.
	was     *document
	current bool
	// refold hides the hunks that are viewed already.
	refold         bool
	opened, wanted []stretch
	unfolded       []string
	// top is the first entry in sight.
	top int
}

// present brings the page up to date with the review, keeping the user's place in it.
func (t *Tab) present() {
	p := &t.page
	i := t.index(t.path)
	if i < 0 {
		t.decorate()
		return
	}
	file := t.review.Files[i]
	r := request{
		id: t.task.ID, was: p.doc, opened: slices.Clone(p.opened), unfolded: slices.Clone(p.unfolded), wanted: t.wanted(file),
		doc: &document{
			shown: api.Shown(t.review.View, file.FileChange), file: file, split: t.session.State().SideBySide && file.OldMode != "" && file.Mode != "",
			withheld: file.Fold != "" && !p.revealed,
		},
	}
	if r.was == nil {
		t.Notice.Loading()
	} else {
		r.current = r.was.file.FileChange == file.FileChange && r.was.withheld == r.doc.withheld &&
			r.was.shown.IgnoreWhitespace == t.review.IgnoreWhitespace && p.counted == file.Viewed
		first, _ := t.View.Viewport()
		r.top = p.sheet.entryAt(first)
	}
	// Nothing folds under the user's eyes.
	r.refold = r.was == nil || !r.was.complete() || p.away && !r.current
	session.Call(t.session, &p.loading, r.load, func(fresh colours, err error) {
		if err != nil {
			t.fail("This diff cannot be read", err, t.Reconnect)
			return
		}
		t.adopt(r, fresh)
		t.catchUp()
	})
}

func (t *Tab) adopt(r request, fresh colours) {
	p := &t.page
	if !r.current {
		p.viewed = map[string]bool{}
		p.counted = r.doc.file.Viewed
		p.colours = colours{}
	}
	for _, hunk := range r.doc.diff.Hunks {
		if _, known := p.viewed[hunk.ID]; !known {
			p.viewed[hunk.ID] = hunk.Viewed
		}
	}
	p.colouring.Cancel()
	maps.Copy(p.colours, fresh)
	p.doc = r.doc
	p.away = false
	t.decorate()
	if arrive := p.arrive; !p.doc.complete() {
		t.present()
	} else if arrive != nil {
		p.arrive = nil
		arrive()
	}
}

// wanted returns the lines of a file that must be in sight: those with a flag,
// or with a comment that is still open.
func (t *Tab) wanted(file task.ReviewFile) (out []stretch) {
	for _, flag := range file.Flags {
		if side, line := flagLine(flag); line > 0 {
			out = append(out, stretch{side, line, line})
		}
	}
	for _, c := range t.review.Comments {
		if c.Path == file.Path && c.Line > 0 && c.State != task.CommentSent {
			out = append(out, stretch{c.Side, c.Line, max(c.Line, c.EndLine)})
		}
	}
	for _, d := range t.drafts() {
		if d.Path == file.Path && d.Line > 0 {
			out = append(out, stretch{d.Side, d.Line, d.EndLine})
		}
	}
	return out
}

// load fills in the document. The first screen arrives coloured, so that it does not flash.
func (r request) load(ctx context.Context, c *api.Client) (colours, error) {
	d := r.doc
	if !d.withheld {
		if err := r.loadDiff(ctx, c); err != nil {
			return nil, err
		}
		if err := r.loadContext(ctx, c); err != nil {
			return nil, err
		}
	}
	if r.current {
		d.pictures = r.was.pictures
	} else if d.file.Image && d.file.Binary && !d.withheld {
		d.pictures = loadPictures(ctx, c, r.id, d)
	}
	d.folded = map[string]bool{}
	if r.refold && d.file.Viewed < d.file.Hunks {
		for _, hunk := range d.diff.Hunks {
			d.folded[hunk.ID] = hunk.Viewed
		}
	} else if r.was != nil {
		maps.Copy(d.folded, r.was.folded)
	}
	for _, id := range r.unfolded {
		delete(d.folded, id)
	}
	d.arrange(r.wanted)
	d.language = r.findLanguage(ctx, c)
	return d.colour(r.top, r.top+colourBatch/2), nil
}

// loadDiff fetches only the first page of a file that is not on screen yet.
func (r request) loadDiff(ctx context.Context, c *api.Client) (err error) {
	d := r.doc
	if r.current {
		d.diff = r.was.diff
		d.diff.Lines = slices.Clip(d.diff.Lines)
		d.diff.Hunks = slices.Clip(d.diff.Hunks)
	} else if d.diff, err = c.Diff(ctx, r.id, d.shown, 0, api.DiffPage); err != nil || r.was == nil {
		return err
	}
	for offset, more := d.diff.Next(); more; offset, more = d.diff.Next() {
		next, err := c.Diff(ctx, r.id, d.shown, offset, api.MaxDiffPage)
		if err != nil {
			return err
		}
		d.diff.Append(next)
	}
	return nil
}

func (r request) loadContext(ctx context.Context, c *api.Client) error {
	d := r.doc
	d.context = map[int]*task.DiffLine{}
	// Unchanged lines are those of the old side, unless white space is ignored.
	if r.was != nil && r.was.file.OldBlob == d.file.OldBlob && (r.current || !d.shown.IgnoreWhitespace && !r.was.shown.IgnoreWhitespace) {
		maps.Copy(d.context, r.was.context)
	}
	for _, gap := range d.gaps() {
		var parts []task.Gap
		for _, s := range r.opened {
			parts = append(parts, s.within(gap))
		}
		for _, s := range r.wanted {
			if s.within(gap).Lines > 0 {
				parts = append(parts, stretch{s.side, s.from - around, s.to + around}.within(gap))
			}
		}
		for _, part := range parts {
			if err := r.loadPart(ctx, c, part); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r request) loadPart(ctx context.Context, c *api.Client, rest task.Gap) error {
	for rest.Lines > 0 {
		if r.doc.context[rest.Old] != nil {
			_, rest = rest.First(1)
			continue
		}
		var part task.Gap
		part, rest = rest.First(api.MaxDiffPage)
		lines, err := c.Context(ctx, r.id, r.doc.shown, part)
		if err != nil {
			return err
		}
		for i := range lines {
			r.doc.context[lines[i].Old] = &lines[i]
		}
	}
	return nil
}

// contextStep is how many lines one click opens next to a hunk.
const contextStep = 20

// expand opens hidden lines: all of them, or some at each end that touches a line.
func (t *Tab) expand(e entry, all bool) {
	gap := *e.gap
	doc := t.page.doc
	open := func(part, _ task.Gap) {
		t.page.opened = append(t.page.opened, stretch{task.SideOld, part.Old, part.Old + part.Lines - 1})
	}
	if all || gap.Lines <= 2*contextStep {
		open(gap.First(gap.Lines))
	}
	if gap.Old > 1 {
		open(gap.First(contextStep))
	}
	if e != doc.entries[len(doc.entries)-1] || e.heads {
		open(gap.Last(contextStep))
	}
	t.present()
}

func (t *Tab) unfold(hunk int32) {
	t.page.unfolded = append(t.page.unfolded, t.page.doc.diff.Hunks[hunk].ID)
	t.present()
}

func (t *Tab) reveal() {
	t.page.revealed = true
	t.present()
}
