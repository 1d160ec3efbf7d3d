package sessiontest

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/test"
)

// Screen reads and works a canvas as a person does: by the words on it.
type Screen struct {
	*UI
	canvas fyne.Canvas
}

// On returns the screen that c shows.
func (ui *UI) On(c fyne.Canvas) Screen { return Screen{ui, c} }

// phrase is a piece of drawn text, and what a click on it would reach.
type phrase struct {
	text   string
	at     fyne.Position
	target fyne.Tappable
	// origin is where the target is.
	origin fyne.Position
}

func gather(object fyne.CanvasObject, around phrase) (found []phrase) {
	if !object.Visible() {
		return nil
	}
	around.at = around.at.Add(object.Position())
	if target, ok := object.(fyne.Tappable); ok {
		around.target = target
		around.origin = around.at
	}
	var parts []fyne.CanvasObject
	switch o := object.(type) {
	case *canvas.Text:
		around.text = o.Text
		if o.Text != "" {
			return []phrase{around}
		}
	case *fyne.Container:
		parts = o.Objects
	case fyne.Widget:
		parts = test.WidgetRenderer(o).Objects()
	}
	for _, part := range parts {
		found = append(found, gather(part, around)...)
	}
	return found
}

// front returns the pop-up, or else the window's content.
func (s Screen) front() fyne.CanvasObject {
	if popup := s.canvas.Overlays().Top(); popup != nil {
		return popup
	}
	return s.canvas.Content()
}

// Lines returns the text that is drawn in a part of the window, from top to bottom.
func Lines(part fyne.CanvasObject) (lines []string) {
	found := gather(part, phrase{})
	slices.SortStableFunc(found, func(a, b phrase) int { return int(a.at.Y - b.at.Y) })
	for _, p := range found {
		lines = append(lines, p.text)
	}
	return lines
}

// Text returns everything that is drawn, with wrapped sentences made whole again.
func (s Screen) Text() string {
	var words []string
	for _, p := range gather(s.front(), phrase{}) {
		words = append(words, strings.Fields(p.text)...)
	}
	return strings.Join(words, " ")
}

// Await runs the UI thread until text is on screen.
func (s Screen) Await(text string) {
	s.t.Helper()
	shown := false
	defer func() {
		if !shown {
			s.t.Log("The screen says:", s.Text())
		}
	}()
	s.Until("the screen says "+text, func() bool { return strings.Contains(s.Text(), text) })
	shown = true
}

// Tap waits for a control with exactly this label, clicks it, and waits for the calls that it makes.
func (s Screen) Tap(label string) {
	s.t.Helper()
	s.Await(label)
	s.TapIn(s.front(), label)
}

// TapIn is Tap for the first such control in one part of the window.
func (s Screen) TapIn(part fyne.CanvasObject, label string) {
	s.t.Helper()
	s.Click(part, label)
	s.Settle()
}

// Click is TapIn for a control whose call will not end yet.
func (s Screen) Click(part fyne.CanvasObject, label string) {
	s.t.Helper()
	for _, p := range gather(part, phrase{}) {
		if p.text == label && p.target != nil {
			p.target.Tapped(&fyne.PointEvent{})
			if box, ok := p.target.(interface{ SelectedText() string }); ok {
				s.canvas.Focus(box.(fyne.Focusable))
			}
			return
		}
	}
	s.t.Fatalf("nothing labelled %q can be clicked in: %s", label, s.Text())
}

// Point clicks where a word is drawn, for a view that draws its own buttons.
func (s Screen) Point(word string) {
	s.t.Helper()
	for _, p := range gather(s.front(), phrase{}) {
		if p.text == word && p.target != nil {
			at := p.at.AddXY(2, 4).Subtract(p.origin)
			if view, ok := p.target.(desktop.Mouseable); ok {
				press := &desktop.MouseEvent{PointEvent: fyne.PointEvent{Position: at}, Button: desktop.MouseButtonPrimary}
				view.MouseDown(press)
				view.MouseUp(press)
			}
			p.target.Tapped(&fyne.PointEvent{Position: at})
			s.Settle()
			return
		}
	}
	s.t.Fatalf("%q is not drawn in: %s", word, s.Text())
}

// Type sends text to whatever has the keyboard.
func (s Screen) Type(text string) {
	s.t.Helper()
	for _, r := range text {
		s.focused().TypedRune(r)
	}
}

// Press sends a key to whatever has the keyboard, and waits for the calls that it makes.
func (s Screen) Press(key fyne.KeyName) {
	s.t.Helper()
	s.focused().TypedKey(&fyne.KeyEvent{Name: key})
	s.Settle()
}

func (s Screen) focused() fyne.Focusable {
	s.t.Helper()
	if s.canvas.Focused() == nil {
		s.t.Fatalf("nothing has the keyboard in: %s", s.Text())
	}
	return s.canvas.Focused()
}
