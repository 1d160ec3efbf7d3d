package kit

import (
	"fyne.io/fyne/v2"

	"drover/app/theme"
)

// Check is a box to tick, with a label that takes the width it is given.
type Check struct {
	Control
	Checked bool
	text    string
	changed func(bool)
}

// NewCheck returns an empty box. changed may be nil.
func NewCheck(text string, changed func(bool)) *Check {
	c := &Check{text: text, changed: changed}
	c.OnTapped = func() { c.SetChecked(!c.Checked) }
	c.Extend(c)
	return c
}

// SetChecked ticks or clears the box, as the user would.
func (c *Check) SetChecked(checked bool) {
	c.Checked = checked
	c.Refresh()
	if c.changed != nil {
		c.changed(checked)
	}
}

// CreateRenderer implements fyne.Widget.
func (c *Check) CreateRenderer() fyne.WidgetRenderer {
	box := NewBox(theme.Clear, theme.Dim, 4)
	tick := NewIcon("", theme.OnAccent)
	label := NewLabel(c.text, Body)
	return Drawing{
		Widget: c, Parts: []fyne.CanvasObject{box, tick, label},
		Min: func() fyne.Size { return fyne.NewSize(theme.Size(theme.SizeIcon), theme.Size(theme.SizeControl)) },
		Draw: func(size fyne.Size) {
			box.Fill = theme.Background
			box.Border = theme.Dim
			tick.Name = ""
			if c.Checked {
				box.Fill = theme.Accent
				box.Border = theme.Accent
				tick.Name = theme.IconCheck
			}
			label.Style = Body
			if c.Focused || c.Hovered {
				box.Border = theme.Accent
				label.Style = Body.In(theme.Accent)
			}
			side := theme.Size(theme.SizeIcon)
			Place(box, 0, (size.Height-side)/2, side, side)
			Place(tick, 0, (size.Height-side)/2, side, side)
			Place(label, side+10, 0, size.Width-side-10, size.Height)
		},
	}.Renderer()
}
