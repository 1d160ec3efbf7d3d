package textview

import (
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
)

const keyStep = 40

// Focus gives the view the keyboard.
func (v *View) Focus() {
	if c := fyne.CurrentApp().Driver().CanvasForObject(v); c != nil && c.Focused() != v {
		c.Focus(v)
	}
}

// FocusGained implements fyne.Focusable. A click shows no focus ring.
func (v *View) FocusGained() {
	v.ringed = time.Since(v.pointer.pressed) > fyne.CurrentApp().Driver().DoubleTapDelay()
	v.redraw()
}

// FocusLost implements fyne.Focusable.
func (v *View) FocusLost() {
	v.ringed = false
	v.current = -1
	v.redraw()
}

// AcceptsTab implements fyne.Tabbable: as in a browser, Tab visits what can be
// clicked, here only what is in sight, and then moves on.
func (v *View) AcceptsTab() bool { return v.OnGutter == nil && v.nextStop() >= 0 }

func (v *View) nextStop() int {
	first, end := v.Viewport()
	step := 1
	i := max(v.current+1, first)
	if ShiftHeld() {
		step = -1
		i = min(v.current, end) - 1
	}
	for ; i >= first && i < end; i += step {
		if v.row(i).action() != nil {
			return i
		}
	}
	return -1
}

// action returns what Enter does on a row: its OnTap, or opening its first link.
func (r *Row) action() func() {
	if r.OnTap != nil {
		return r.OnTap
	}
	if link := r.firstLink(); link != nil {
		return link.open
	}
	return nil
}

func (r *Row) firstLink() *Link {
	for _, span := range r.Spans {
		if span.Link != nil {
			return span.Link
		}
	}
	return nil
}

// ShiftHeld reports whether Shift is down, which Fyne's key events do not say.
func ShiftHeld() bool {
	driver, ok := fyne.CurrentApp().Driver().(desktop.Driver)
	return ok && driver.CurrentKeyModifiers()&fyne.KeyModifierShift != 0
}

// TypedKey implements fyne.Focusable.
func (v *View) TypedKey(e *fyne.KeyEvent) {
	if v.TakeKey != nil && v.TakeKey(e.Name) {
		return
	}
	if v.OnGutter != nil && v.cursorKey(e) {
		return
	}
	page := max(v.Size().Height-keyStep, keyStep)
	switch e.Name {
	case fyne.KeyUp:
		v.ScrollBy(-keyStep)
	case fyne.KeyDown:
		v.ScrollBy(keyStep)
	case fyne.KeyPageUp:
		v.ScrollBy(-page)
	case fyne.KeyPageDown:
		v.ScrollBy(page)
	case fyne.KeyLeft:
		v.sideways -= keyStep
		v.redraw()
	case fyne.KeyRight:
		v.sideways += keyStep
		v.redraw()
	case fyne.KeyHome, fyne.KeyEnd:
		v.jump(e.Name == fyne.KeyEnd)
	case fyne.KeyTab:
		v.current = v.nextStop()
		v.redraw()
	case fyne.KeyReturn, fyne.KeyEnter, fyne.KeySpace:
		if v.current >= 0 && v.row(v.current).action() != nil {
			v.row(v.current).action()()
		} else if e.Name == fyne.KeySpace {
			v.ScrollBy(page)
		}
	default:
		if v.OnKey != nil {
			v.OnKey(e)
		}
	}
}

func (v *View) jump(toEnd bool) {
	if toEnd {
		v.ScrollToEnd()
	} else {
		v.ScrollToRow(0)
	}
	if v.OnJump != nil {
		v.OnJump(toEnd)
	}
}

// TypedRune implements fyne.Focusable.
func (v *View) TypedRune(r rune) {
	if v.OnRune != nil {
		v.OnRune(r)
	}
}

// TypedShortcut implements fyne.Shortcutable, and hands the window its own shortcuts.
func (v *View) TypedShortcut(shortcut fyne.Shortcut) {
	switch s := shortcut.(type) {
	case *fyne.ShortcutCopy:
		v.copyTo(s.Clipboard)
	case *fyne.ShortcutSelectAll:
		v.SelectAll()
	default:
		if window, ok := fyne.CurrentApp().Driver().CanvasForObject(v).(fyne.Shortcutable); ok {
			window.TypedShortcut(shortcut)
		}
	}
}
