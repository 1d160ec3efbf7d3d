package changes

import (
	"context"
	"maps"
	"slices"

	"drover/app/session"
	"drover/app/textview"
	"drover/app/textview/syntax"
	"drover/convoy/api"
	"drover/convoy/task"
)

const (
	// colourBatch is how many entries are coloured at a time.
	colourBatch = 200
	// runUp is how far back the lexer starts, so that it knows of a comment or
	// string that is already open.
	runUp = 200
	// maxColoured bounds the memory that scrolling through a huge diff takes.
	maxColoured = 20_000
)

// colours holds lines in their syntax colours.
type colours map[*task.DiffLine][]textview.Span

// findLanguage goes by the file's name, or else by a script's first line.
func (r request) findLanguage(ctx context.Context, c *api.Client) syntax.Language {
	d := r.doc
	if r.current {
		return r.was.language
	}
	if language := syntax.ForFile(d.file.Path); language.Known() || len(d.diff.Hunks) == 0 {
		return language
	}
	hunk := d.diff.Hunks[0]
	lines := d.diff.Lines[min(hunk.Start+1, len(d.diff.Lines)):]
	if hunk.Above.Lines > 0 {
		first, _ := hunk.Above.First(1)
		// Without that line the diff is only plain.
		lines, _ = c.Context(ctx, r.id, d.shown, first)
	}
	if len(lines) == 0 {
		return syntax.Language{}
	}
	return syntax.ForScript(lines[0].Text)
}

// colour colours the entries from one up to another.
func (d *document) colour(from, to int) colours {
	to = min(to, len(d.entries))
	from = min(max(from, 0), to)
	out := colours{}
	// Each side, between two gaps, is code that reads on; the two interleaved are not.
	for _, side := range []task.Side{task.SideOld, task.SideNew} {
		var lines []*task.DiffLine
		var texts []string
		flush := func() {
			for i, spans := range d.language.Colour(texts) {
				if lines[i] != nil {
					out[lines[i]] = spans
				}
			}
			lines = nil
			texts = nil
		}
		for i := max(from-runUp, 0); i < to; i++ {
			switch e, line := d.entries[i], d.entries[i].on(side); {
			case (e.gap != nil || e.folded) && i <= from:
				lines = nil
				texts = nil
			case e.gap != nil || e.folded:
				flush()
			case line != nil && i < from:
				lines = append(lines, nil)
				texts = append(texts, line.Text)
			case line != nil:
				lines = append(lines, line)
				texts = append(texts, line.Text)
			}
		}
		flush()
	}
	return out
}

// colour has the lines in sight coloured, and then those near them.
func (t *Tab) colour() {
	p := &t.page
	if p.doc == nil || p.colouring.Busy() {
		return
	}
	doc := p.doc
	first, end := t.View.Viewport()
	first = p.sheet.entryAt(first)
	end = p.sheet.entryAt(max(end-1, 0)) + 1
	for _, reach := range []int{0, colourBatch / 4} {
		from := max(first-reach, 0)
		to := min(end+reach, len(doc.entries))
		plain := slices.IndexFunc(doc.entries[from:to], func(e entry) bool { return e.line() != nil && p.colours[e.line()] == nil })
		if plain < 0 {
			continue
		}
		session.Go(t.session, &p.colouring, func(context.Context) (colours, error) {
			return doc.colour(from+plain, from+plain+colourBatch), nil
		}, func(fresh colours, _ error) {
			if len(p.colours) > maxColoured {
				clear(p.colours)
			}
			maps.Copy(p.colours, fresh)
			t.View.Reload()
			t.colour()
		})
		return
	}
}
