package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"
)

// Stage shows one screen of a page at a time. A page embeds it and calls Extend.
type Stage struct {
	widget.BaseWidget
	start   *start
	content *fyne.Container
}

// Extend names the widget that embeds s, and its first screen.
func (s *Stage) Extend(self fyne.Widget, screen fyne.CanvasObject) {
	s.start = &start{}
	s.start.Extend(s.start)
	s.content = Stack(screen)
	s.ExtendBaseWidget(self)
}

// CreateRenderer implements fyne.Widget.
func (s *Stage) CreateRenderer() fyne.WidgetRenderer {
	return Drawing{Widget: s, Parts: []fyne.CanvasObject{s.start, s.content}, Min: s.content.MinSize, Draw: s.content.Resize}.Renderer()
}

// Screen returns the one that is shown.
func (s *Stage) Screen() fyne.CanvasObject { return s.content.Objects[0] }

// Present shows a screen, and enters it.
func (s *Stage) Present(screen fyne.CanvasObject) {
	s.content.Objects[0] = screen
	s.content.Refresh()
	s.Enter()
}

// Enter makes the next Tab go to the screen's first control, and not through the sidebar.
func (s *Stage) Enter() {
	s.start.entering = true
	Focus(s.start)
	s.start.entering = false
}

// start holds the keyboard unseen. Tab leaves it, and never stops at it.
type start struct {
	Control
	entering bool
}

func (s *start) Disabled() bool { return !s.entering && !s.Focused }
func (*start) Disable()         {}
func (*start) Enable()          {}

func (*start) CreateRenderer() fyne.WidgetRenderer { return widget.NewSimpleRenderer(Stack()) }

// HandFocus gives an object the keyboard if anything has it. Call it when the
// control that has it goes away, or else the next Tab starts over.
func HandFocus(to interface {
	fyne.CanvasObject
	fyne.Focusable
}) {
	if c := CanvasOf(to); c != nil && c.Focused() != nil {
		c.Unfocus()
		c.Focus(to)
	}
}
