package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"
)

// CanvasOf returns the canvas that shows an object, or nil if there is no window.
func CanvasOf(object fyne.CanvasObject) fyne.Canvas {
	driver := fyne.CurrentApp().Driver()
	if c := driver.CanvasForObject(object); c != nil {
		return c
	}
	// Fyne learns an object's canvas only by drawing it, so it has none for a box that was just revealed.
	if windows := driver.AllWindows(); len(windows) > 0 {
		return windows[0].Canvas()
	}
	return nil
}

// Focus gives an object the keyboard.
func Focus(object interface {
	fyne.CanvasObject
	fyne.Focusable
}) {
	if c := CanvasOf(object); c != nil {
		c.Focus(object)
	}
}

// PassKey hands a key that a focused widget has no use for to the window.
func PassKey(from fyne.CanvasObject, key *fyne.KeyEvent) {
	if c := CanvasOf(from); c != nil {
		if popup, ok := c.Overlays().Top().(*Popup); ok && key.Name == fyne.KeyEscape {
			popup.Close()
		} else if c.OnTypedKey() != nil {
			c.OnTypedKey()(key)
		}
	}
}

// PassRune is [PassKey] for a character.
func PassRune(from fyne.CanvasObject, r rune) {
	if c := CanvasOf(from); c != nil && c.OnTypedRune() != nil {
		c.OnTypedRune()(r)
	}
}

// Control is the behaviour of anything that is pressed: click, Space or Enter,
// hover, keyboard focus and a tip. A widget embeds it and calls Extend.
type Control struct {
	widget.BaseWidget
	OnTapped func()
	// Tip shows while the control is hovered or focused.
	Tip string
	// Hovered and Focused are for the renderer to read.
	Hovered, Focused bool

	self fyne.Widget
}

// Extend names the widget that embeds c.
func (c *Control) Extend(self fyne.Widget) {
	c.self = self
	c.ExtendBaseWidget(self)
}

// Tapped implements fyne.Tappable.
func (c *Control) Tapped(event *fyne.PointEvent) {
	if canvas := CanvasOf(c.self); canvas != nil && event != nil {
		canvas.Unfocus()
	}
	showTip(c.self, "")
	if c.OnTapped != nil {
		c.OnTapped()
	}
}

func (c *Control) set(flag *bool, on bool) {
	*flag = on
	c.self.Refresh()
	if on {
		showTip(c.self, c.Tip)
	} else {
		showTip(c.self, "")
	}
}

// MouseIn implements desktop.Hoverable.
func (c *Control) MouseIn(*desktop.MouseEvent) { c.set(&c.Hovered, true) }

// MouseMoved implements desktop.Hoverable.
func (c *Control) MouseMoved(*desktop.MouseEvent) {}

// MouseOut implements desktop.Hoverable.
func (c *Control) MouseOut() { c.set(&c.Hovered, false) }

// FocusGained implements fyne.Focusable.
func (c *Control) FocusGained() {
	reveal(c.self)
	c.set(&c.Focused, true)
}

// FocusLost implements fyne.Focusable.
func (c *Control) FocusLost() { c.set(&c.Focused, false) }

// TypedRune implements fyne.Focusable.
func (c *Control) TypedRune(r rune) { PassRune(c.self, r) }

// TypedKey implements fyne.Focusable.
func (c *Control) TypedKey(key *fyne.KeyEvent) {
	switch key.Name {
	case fyne.KeySpace, fyne.KeyReturn, fyne.KeyEnter:
		c.self.(fyne.Tappable).Tapped(nil)
	default:
		PassKey(c.self, key)
	}
}
