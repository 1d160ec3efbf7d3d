package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"drover/app/theme"
)

// Meter is a thin bar that shows a share. Put the figure beside it.
type Meter struct {
	widget.BaseWidget
	// Share runs from 0 to 1.
	Share float32
	Color fyne.ThemeColorName
}

// NewMeter returns a meter that takes the width it is given.
func NewMeter(share float32) *Meter {
	m := &Meter{Share: share, Color: theme.Accent}
	m.ExtendBaseWidget(m)
	return m
}

// CreateRenderer implements fyne.Widget.
func (m *Meter) CreateRenderer() fyne.WidgetRenderer {
	const thickness = 6
	track := NewBox(theme.Line, theme.Clear, thickness/2)
	fill := NewBox(m.Color, theme.Clear, thickness/2)
	return Drawing{
		Widget: m, Parts: []fyne.CanvasObject{track, fill},
		Min: func() fyne.Size { return fyne.NewSize(0, thickness) },
		Draw: func(size fyne.Size) {
			fill.Fill = m.Color
			fill.Hidden = m.Share <= 0
			top := (size.Height - thickness) / 2
			Place(track, 0, top, size.Width, thickness)
			Place(fill, 0, top, max(thickness, size.Width*min(m.Share, 1)), thickness)
		},
	}.Renderer()
}
