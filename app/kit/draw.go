// Package kit holds the window's own small widgets and layouts. None of them
// grows wider because of the text that it is given.
package kit

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"drover/app/theme"
)

// Drawing is a fyne.WidgetRenderer made of two functions, for a widget whose
// look is cheap to work out afresh.
type Drawing struct {
	Widget fyne.Widget
	Parts  []fyne.CanvasObject
	// Min returns the widget's minimum size.
	Min func() fyne.Size
	// Draw colours and places Parts.
	Draw func(fyne.Size)
}

// Renderer draws d once and returns it.
func (d Drawing) Renderer() fyne.WidgetRenderer {
	d.Draw(d.Widget.Size())
	return drawing{d}
}

type drawing struct{ Drawing }

func (drawing) Destroy()                       {}
func (d drawing) Layout(size fyne.Size)        { d.Draw(size) }
func (d drawing) MinSize() fyne.Size           { return d.Min() }
func (d drawing) Objects() []fyne.CanvasObject { return d.Parts }

func (d drawing) Refresh() {
	d.Draw(d.Widget.Size())
	for _, part := range d.Parts {
		part.Refresh()
	}
}

// Place moves and sizes an object, on whole pixels so that text stays sharp.
func Place(object fyne.CanvasObject, x, y, width, height float32) {
	object.Move(fyne.NewPos(float32(int(x)), float32(int(y))))
	object.Resize(fyne.NewSize(max(0, width), max(0, height)))
}

// SetVisible shows or hides an object. Refresh its container afterwards.
func SetVisible(object fyne.CanvasObject, visible bool) {
	switch {
	case visible == object.Visible():
	case visible:
		object.Show()
	default:
		object.Hide()
	}
}

// Box is a rectangle in the theme's colours.
type Box struct {
	drawnWidget
	Fill, Border fyne.ThemeColorName
	Radius       float32
}

// NewBox returns a box. Either colour may be theme.Clear.
func NewBox(fill, border fyne.ThemeColorName, radius float32) *Box {
	b := &Box{Fill: fill, Border: border, Radius: radius}
	b.ExtendBaseWidget(b)
	return b
}

// NewLine returns a hairline, across a column or down a row.
func NewLine() *Box { return NewBox(theme.Line, theme.Clear, 0) }

// CreateRenderer implements fyne.Widget.
func (b *Box) CreateRenderer() fyne.WidgetRenderer {
	shape := canvas.NewRectangle(color.Transparent)
	return Drawing{
		Widget: b, Parts: []fyne.CanvasObject{shape},
		Min: func() fyne.Size { return fyne.NewSquareSize(1) },
		Draw: func(size fyne.Size) {
			shape.FillColor = theme.Color(b.Fill)
			shape.StrokeColor = theme.Color(b.Border)
			shape.CornerRadius = b.Radius
			shape.StrokeWidth = 0
			if b.Border != theme.Clear {
				shape.StrokeWidth = 1
			}
			shape.Resize(size)
		},
	}.Renderer()
}

// Card is a bordered panel around some content.
type Card struct {
	*fyne.Container
	Box *Box
}

// NewCard returns a card. Put its Container in a layout.
func NewCard(content fyne.CanvasObject) Card {
	box := NewBox(theme.Panel, theme.Line, theme.CardRadius)
	return Card{Stack(box, Pad(content, 10, 16, 10, 16)), box}
}

// Icon is one of the theme's icons, in one of its colours.
type Icon struct {
	drawnWidget
	// Name is empty for no icon.
	Name  theme.Icon
	Color fyne.ThemeColorName
}

// NewIcon returns an icon.
func NewIcon(name theme.Icon, color fyne.ThemeColorName) *Icon {
	i := &Icon{Name: name, Color: color}
	i.ExtendBaseWidget(i)
	return i
}

// CreateRenderer implements fyne.Widget.
func (i *Icon) CreateRenderer() fyne.WidgetRenderer {
	picture := &canvas.Raster{}
	return Drawing{
		Widget: i, Parts: []fyne.CanvasObject{picture},
		Min: func() fyne.Size { return fyne.NewSquareSize(theme.Size(theme.SizeIcon)) },
		Draw: func(size fyne.Size) {
			picture.Generator = i.Name.In(i.Color).Draw
			picture.Hidden = i.Name == ""
			side := min(size.Width, size.Height, theme.Size(theme.SizeIcon))
			Place(picture, (size.Width-side)/2, (size.Height-side)/2, side, side)
		},
	}.Renderer()
}
