package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"

	"drover/app/theme"
)

// Split is two panes with a hairline between them that can be dragged. The
// left one keeps its width when the window is resized.
type Split struct {
	widget.BaseWidget
	// Width is what the left pane would like, within Least and Most.
	Width, Least, Most float32
	// OnDragged is told the width when a drag ends.
	OnDragged func(float32)

	left, right fyne.CanvasObject
}

// NewSplit returns a split. A hidden left pane leaves all the room to the right one.
func NewSplit(left, right fyne.CanvasObject, width, least, most float32) *Split {
	s := &Split{Width: width, Least: least, Most: most, left: left, right: right}
	s.ExtendBaseWidget(s)
	return s
}

// CreateRenderer implements fyne.Widget.
func (s *Split) CreateRenderer() fyne.WidgetRenderer {
	line := NewLine()
	grip := &grip{split: s}
	grip.ExtendBaseWidget(grip)
	draw := func(size fyne.Size) {
		line.Hidden = !s.left.Visible()
		grip.Hidden = !s.left.Visible() || s.Least == s.Most
		x := float32(0)
		if s.left.Visible() {
			x = float32(int(max(s.Least, min(s.Width, s.Most, size.Width/2, size.Width-s.right.MinSize().Width))))
			Place(s.left, 0, 0, x-1, size.Height)
		}
		Place(line, x-1, 0, 1, size.Height)
		Place(grip, x-2, 0, 6, size.Height)
		Place(s.right, x, 0, size.Width-x, size.Height)
	}
	grip.moved = func() { draw(s.Size()) }
	return Drawing{
		Widget: s, Parts: []fyne.CanvasObject{s.left, s.right, line, grip}, Draw: draw,
		Min: func() fyne.Size {
			if !s.left.Visible() {
				return s.right.MinSize()
			}
			return s.right.MinSize().AddWidthHeight(s.Least, 0)
		},
	}.Renderer()
}

type grip struct {
	widget.BaseWidget
	split *Split
	moved func()
}

func (*grip) Cursor() desktop.Cursor { return desktop.HResizeCursor }

func (g *grip) Dragged(event *fyne.DragEvent) {
	s := g.split
	x := event.AbsolutePosition.X - fyne.CurrentApp().Driver().AbsolutePositionForObject(s).X
	s.Width = max(s.Least, min(x, s.Most))
	g.moved()
}

func (g *grip) DragEnd() {
	if g.split.OnDragged != nil {
		g.split.OnDragged(g.split.Width)
	}
}

func (*grip) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(NewBox(theme.Clear, theme.Clear, 0))
}
