package textview

import (
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"
)

// hoverPad is how far the highlight of a tappable row reaches past its text.
const hoverPad = 4

// hovered is what lies under the mouse.
type hovered struct {
	// row is the tappable row under the mouse, or -1.
	row  int
	link *Link
	bar  axis
	// button is the one under the mouse, and gutter the line whose gutter is.
	button area
	gutter spot
}

// spot is a row, or one half of a divided one.
type spot struct {
	row         int
	beside, set bool
}

// pointer is what the mouse is doing.
type pointer struct {
	hovered
	at fyne.Position
	// inGutter says that the press was in a gutter, so that whole lines are picked.
	inGutter bool
	// grabbed is the bar being dragged, held at grip along its thumb.
	grabbed axis
	grip    float32

	// Clicks are counted here, because Fyne delays every click of a widget
	// that asks it for double clicks.
	clicks    int
	pressedAt fyne.Position
	pressed   time.Time
	// edge scrolls while a selection is dragged past the top or bottom.
	edge *fyne.Animation
}

// MouseDown implements desktop.Mouseable.
func (v *View) MouseDown(e *desktop.MouseEvent) {
	p := &v.pointer
	p.clicks = p.countClick(e.Position)
	p.pressed = time.Now()
	v.Focus()
	v.current = -1
	p.inGutter = false
	if e.Button != desktop.MouseButtonPrimary || v.Len() == 0 || v.painter.buttonAt(e.Position).do != nil {
		p.clicks = 0
		return
	}
	var along float32
	p.grabbed, along = v.barAt(e.Position)
	if p.grabbed != noBar {
		t := v.thumb(p.grabbed)
		p.grip = along - t.start
		if p.grip < 0 || p.grip > t.length {
			p.grip = t.length / 2
			v.moveThumb(p.grabbed, along-p.grip)
		}
		return
	}
	extend := e.Modifier&fyne.KeyModifierShift != 0
	if !extend {
		v.beside = v.isBeside(e.Position)
	}
	h := v.hitIn(e.Position, v.beside)
	v.picking = true
	p.inGutter = h.inGutter
	switch {
	case h.inGutter && extend:
		v.pickLines(v.selection.anchor.row, h.row)
	case h.inGutter:
		v.pickLines(h.row, h.row)
	case extend:
		v.selection.head = h.position
	case p.clicks == 1, v.row(h.row).OnTap != nil:
		v.selection = selection{h.position, h.position}
	case p.clicks == 2:
		v.selectWord(h.position)
	default:
		v.selection = selection{position{row: h.row}, position{h.row, v.half(h.row).length()}}
	}
	v.redraw()
}

func (p *pointer) countClick(at fyne.Position) int {
	moved := at.Subtract(p.pressedAt)
	p.pressedAt = at
	if time.Since(p.pressed) < fyne.CurrentApp().Driver().DoubleTapDelay() && moved.X*moved.X+moved.Y*moved.Y < 16 {
		return p.clicks + 1
	}
	return 1
}

// MouseUp implements desktop.Mouseable.
func (v *View) MouseUp(*desktop.MouseEvent) { v.release() }

// Tapped implements fyne.Tappable.
func (v *View) Tapped(e *fyne.PointEvent) {
	if bar, _ := v.barAt(e.Position); bar != noBar {
		return
	}
	switch h, b := v.hitAt(e.Position), v.painter.buttonAt(e.Position); {
	case b.do != nil:
		b.do()
	case v.pointer.inGutter:
		v.endGutterPress()
	case !v.selection.empty():
	case h.link != nil:
		h.link.open()
	case h.onRow && v.row(h.row).OnTap != nil:
		v.row(h.row).OnTap()
	}
}

func (l *Link) open() {
	app := fyne.CurrentApp()
	address := *l.address
	go func() { // Starting a browser can take a while.
		if err := app.OpenURL(&address); err != nil {
			fyne.LogError("cannot open the link", err)
		}
	}()
}

// TappedSecondary implements fyne.SecondaryTappable.
func (v *View) TappedSecondary(e *fyne.PointEvent) {
	app := fyne.CurrentApp()
	copyItem := fyne.NewMenuItem("Copy", func() { v.copyTo(app.Clipboard()) })
	copyItem.Disabled = v.selection.empty()
	menu := fyne.NewMenu("", copyItem, fyne.NewMenuItem("Select all", v.SelectAll))
	if link := v.hitAt(e.Position).link; link != nil {
		menu.Items = append(menu.Items, fyne.NewMenuItem("Copy link", func() { app.Clipboard().SetContent(link.String()) }))
	}
	if v.Menu != nil {
		v.pickUnlessPicked(e.Position)
		copyItem.Disabled = v.selection.empty()
		menu.Items = append(append(menu.Items, fyne.NewMenuItemSeparator()), v.Menu()...)
	}
	widget.ShowPopUpMenuAtPosition(menu, app.Driver().CanvasForObject(v), e.AbsolutePosition)
}

// Dragged implements fyne.Draggable.
func (v *View) Dragged(e *fyne.DragEvent) {
	p := &v.pointer
	p.at = e.Position
	switch {
	case p.grabbed == vertical:
		v.moveThumb(vertical, p.at.Y-p.grip)
	case p.grabbed == horizontal:
		v.moveThumb(horizontal, p.at.X-p.grip)
	case v.Len() > 0:
		// Text that moved under the mouse could not be selected.
		v.Hold()
		v.extendSelection()
		if p.edge == nil && v.beyondEdge() != (fyne.Position{}) {
			p.edge = fyne.NewAnimation(time.Second, func(float32) { v.scrollAtEdge() })
			p.edge.RepeatCount = fyne.AnimationRepeatForever
			p.edge.Start()
		}
	}
}

// beyondEdge returns how far outside the view the mouse is.
func (v *View) beyondEdge() fyne.Position {
	at := v.pointer.at
	size := v.Size()
	return at.SubtractXY(min(max(at.X, 0), size.Width-1), min(max(at.Y, 0), size.Height-1))
}

func (v *View) scrollAtEdge() {
	if beyond := v.beyondEdge(); !beyond.IsZero() {
		v.sideways += beyond.X / 2
		v.ScrollBy(round(beyond.Y / 2))
		v.extendSelection()
	}
}

func (v *View) extendSelection() {
	v.selection.head = v.hitIn(v.pointer.at.SubtractXY(0, v.beyondEdge().Y), v.beside).position
	if v.pointer.inGutter {
		v.pickLines(v.selection.anchor.row, v.selection.head.row)
	}
	v.redraw()
}

// DragEnd implements fyne.Draggable.
func (v *View) DragEnd() {
	v.release()
	v.endGutterPress()
}

func (v *View) release() {
	v.pointer.grabbed = noBar
	if v.pointer.edge != nil {
		v.pointer.edge.Stop()
		v.pointer.edge = nil
	}
	v.atEnd = v.AtEnd()
}

// MouseIn implements desktop.Hoverable.
func (v *View) MouseIn(e *desktop.MouseEvent) { v.MouseMoved(e) }

// MouseMoved implements desktop.Hoverable.
func (v *View) MouseMoved(e *desktop.MouseEvent) {
	if bar, _ := v.barAt(e.Position); bar != noBar {
		v.hover(hovered{row: -1, bar: bar})
		return
	}
	h := v.hitAt(e.Position)
	over := hovered{row: -1, link: h.link, button: v.painter.buttonAt(e.Position).area}
	if h.onRow && v.row(h.row).OnTap != nil && over.button == (area{}) {
		over.row = h.row
	}
	if h.inGutter {
		over.gutter = spot{row: h.row, beside: v.isBeside(e.Position), set: true}
	}
	v.hover(over)
}

// MouseOut implements desktop.Hoverable.
func (v *View) MouseOut() { v.hover(hovered{row: -1}) }

func (v *View) hover(over hovered) {
	if v.pointer.hovered != over {
		v.pointer.hovered = over
		v.redraw()
	}
}

// Cursor implements desktop.Cursorable.
func (v *View) Cursor() desktop.Cursor {
	switch p := v.pointer; {
	case p.bar != noBar:
		return desktop.DefaultCursor
	case p.link != nil, p.row >= 0, p.button != area{}, p.gutter.set:
		return desktop.PointerCursor
	}
	return desktop.TextCursor
}
