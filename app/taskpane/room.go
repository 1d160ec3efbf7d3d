package taskpane

import (
	"fyne.io/fyne/v2"

	"drover/app/theme"
)

// room is the pane's layout: a column whose other parts fold, one after
// another, before they would crowd out the tab or make the window taller.
type room struct {
	column fyne.Layout
	body   fyne.CanvasObject
	folds  []fold
	// spent says that there is nothing left to fold.
	spent bool
}

// fold is a part that takes less height while the tab would have fewer than rows rows.
type fold struct {
	set  func(folded bool)
	rows float32
}

func (p *Pane) makeRoom(body fyne.CanvasObject) {
	banners := func(folded bool) {
		for _, b := range p.banners() {
			b.Fold(folded)
		}
	}
	p.content.Layout = &room{column: p.content.Layout, body: body, folds: []fold{
		{p.family.fold, 10}, {p.composer.Fold, 8}, {banners, 5},
		// What the user is asked to allow matters more than the tab.
		{p.askCard.Fold, 1},
	}}
}

func (r *room) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	for _, object := range objects {
		object.Resize(fyne.NewSize(size.Width, object.Size().Height)) // Wrapped text learns its height so.
	}
	for _, f := range r.folds {
		f.set(false)
	}
	least := r.body.MinSize().Height
	for _, f := range r.folds {
		r.spent = size.Height-r.column.MinSize(objects).Height+least < max(least, f.rows*theme.Size(theme.SizeRow))
		if r.spent {
			f.set(true)
		}
	}
	r.column.Layout(objects, size)
	// A part can fold and unfold within a container whose own size stays the same.
	for _, object := range objects {
		if object != r.body {
			arrange(object)
		}
	}
}

func arrange(object fyne.CanvasObject) {
	if c, ok := object.(*fyne.Container); ok && c.Visible() && c.Layout != nil {
		c.Layout.Layout(c.Objects, c.Size())
		for _, part := range c.Objects {
			arrange(part)
		}
	}
}

func (r *room) MinSize(objects []fyne.CanvasObject) fyne.Size {
	size := r.column.MinSize(objects)
	if !r.spent {
		size.Height = r.body.MinSize().Height
	}
	return size
}
