package digestpage

import (
	"context"

	"drover/app/session"
	"drover/app/taskpane/changes"
	"drover/app/textview"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// fold is the diff of an unfolded item.
type fold struct {
	excerpt changes.Excerpt
	// version is the item's when the diff was asked for, and read says that it has come.
	version string
	read    bool
	problem error
	loading session.Latest
}

func (p *Page) toggleFold(it *item) {
	f := p.unfolded[it.key]
	if f == nil {
		p.unfold(it)
		return
	}
	f.loading.Cancel()
	delete(p.unfolded, it.key)
	p.cursor = it.key
	p.render()
	p.revealCursor()
}

func (p *Page) unfold(it *item) {
	f := p.unfolded[it.key]
	if f == nil {
		f = &fold{}
		p.unfolded[it.key] = f
	}
	p.cursor = it.key
	p.readDiff(it, f, func() {
		if b := p.sheet.block(it.key); b != nil && p.cursor == it.key && p.box.key == "" {
			p.view.Reveal(b.first + b.length() - 1)
			p.view.Reveal(b.first)
		}
	})
	p.render()
	p.revealCursor()
}

// readDiff leaves an older diff on the page until the new one has come, so that the page does not jump.
func (p *Page) readDiff(it *item, f *fold, arrived func()) {
	if !it.hasChanges() {
		f.loading.Cancel()
		*f = fold{}
		return
	}
	f.version = it.version()
	f.read = false
	t := it.task.Task
	pressing := it.pressingFiles()
	p.load(it, f, arrived, func(ctx context.Context, c *api.Client) (changes.Excerpt, error) {
		return changes.ReadExcerpt(ctx, c, t, pressing)
	})
}

// readMore shows more of an item's diff, or tries again to.
func (p *Page) readMore(it *item) {
	switch f := p.unfolded[it.key]; {
	case f != nil && f.loading.Busy():
	case f == nil || !f.read:
		p.unfold(it)
	case f.excerpt.Rest() != "":
		p.load(it, f, func() {}, f.excerpt.More)
		p.render()
	}
}

func (p *Page) load(it *item, f *fold, arrived func(), read func(context.Context, *api.Client) (changes.Excerpt, error)) {
	f.problem = nil
	session.Call(p.session, &f.loading, read, func(excerpt changes.Excerpt, err error) {
		f.problem = err
		if err == nil {
			f.excerpt = excerpt
			f.read = true
		}
		if it.needs(api.NeedHeld, api.NeedSecret) {
			// Its first button now accepts the change.
			p.needsChanged = p.session.Now()
		}
		p.render()
		arrived()
	})
}

// updateFolds forgets the diffs of items that have gone, and reads again those that have changed.
func (p *Page) updateFolds() {
	kept := map[string]*fold{}
	for _, s := range p.sections {
		for _, it := range s.items {
			f := p.unfolded[it.key]
			if f == nil {
				continue
			}
			kept[it.key] = f
			delete(p.unfolded, it.key)
			if it.task != nil && f.version != it.version() {
				p.readDiff(it, f, func() {})
			}
		}
	}
	for _, gone := range p.unfolded {
		gone.loading.Cancel()
	}
	p.unfolded = kept
}

func (p *Page) footRows(it *item, f *fold) []textview.Row {
	if it.task == nil {
		return nil
	}
	row := textview.Row{Aside: true, Background: theme.Panel, Pad: 4, Buttons: []textview.Button{link("Open", func() { p.open(it) })}}
	if it.task.Allows(task.OpContinue) && it.question() == nil {
		row.Buttons = append(row.Buttons, link("Ask for changes", func() { p.write(it) }))
	}
	text := textview.Span{Text: f.excerpt.Rest(), Style: textview.Style{Size: textview.Small, Color: theme.Accent}}
	switch {
	case f.loading.Busy():
		text.Text = "Reading the changes…"
		text.Color = theme.Dim
	case f.problem != nil:
		row.Wrap = true
		text.Text = "The changes cannot be read: " + f.problem.Error()
		text.Color = theme.Error
		row.Buttons = append(row.Buttons, link("Try again", func() { p.readMore(it) }))
	case text.Text != "":
		row.OnTap = func() { p.readMore(it) }
	}
	row.Spans = []textview.Span{text}
	return []textview.Row{row}
}
