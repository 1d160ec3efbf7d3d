package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"drover/app/theme"
)

// Popup is a panel above the window. Esc or a click outside closes it.
type Popup struct {
	widget.BaseWidget
	canvas fyne.Canvas
	panel  *panel
	width  float32
	// anchor is nil for a dialog, which is centred and dims the window.
	anchor     *fyne.Position
	anchorSize fyne.Size
	// submit is the button that Ctrl+Enter presses, if any.
	submit *Button
}

// panel keeps a click on its own background from closing the pop-up.
type panel struct {
	widget.BaseWidget
	content fyne.CanvasObject
}

func (*panel) Tapped(*fyne.PointEvent) {}

func (p *panel) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(Stack(NewBox(theme.Panel, theme.Line, theme.CardRadius), p.content))
}

// showPopup opens content under anchor, or as a dialog when anchor is nil.
func showPopup(c fyne.Canvas, anchor, content fyne.CanvasObject, width float32) *Popup {
	p := &Popup{canvas: c, panel: &panel{content: content}, width: theme.Scale(width)}
	if anchor != nil {
		p.anchor = new(fyne.CurrentApp().Driver().AbsolutePositionForObject(anchor))
		p.anchorSize = anchor.Size()
		// Beside a tall anchor, such as a text box, stay near its first line.
		p.anchorSize.Height = min(p.anchorSize.Height, theme.Size(theme.SizeControl))
	}
	p.panel.ExtendBaseWidget(p.panel)
	p.ExtendBaseWidget(p)
	p.Resize(c.Size())
	c.Overlays().Add(p)
	return p
}

// Close takes the pop-up away. Fyne returns the keyboard to where it was.
func (p *Popup) Close() { p.canvas.Overlays().Remove(p) }

// Submit presses a form's last button, unless that is a dangerous one, and
// reports whether the pop-up is a form.
func (p *Popup) Submit() bool {
	if p.submit != nil && p.submit.Visible() && p.submit.Kind != Danger {
		p.submit.Tapped(nil)
	}
	return p.submit != nil
}

// Tapped implements fyne.Tappable.
func (p *Popup) Tapped(*fyne.PointEvent) { p.Close() }

// CreateRenderer implements fyne.Widget.
func (p *Popup) CreateRenderer() fyne.WidgetRenderer {
	scrim := NewBox(theme.Scrim, theme.Clear, 0)
	shadow := newShadow()
	scrim.Hidden = p.anchor != nil
	shadow.Hidden = p.anchor == nil
	return Drawing{
		Widget: p, Parts: []fyne.CanvasObject{scrim, shadow, p.panel},
		Min: func() fyne.Size { return fyne.Size{} },
		Draw: func(bounds fyne.Size) {
			scrim.Resize(bounds)
			width := min(max(p.width, p.panel.MinSize().Width), bounds.Width-16)
			size := fyne.NewSize(width, min(heightAt(p.panel, width), bounds.Height-16))
			at := fyne.NewPos((bounds.Width-size.Width)/2, min(bounds.Height/5, bounds.Height-size.Height))
			if p.anchor != nil {
				at = beside(*p.anchor, p.anchorSize, size, bounds)
			}
			Place(shadow, at.X, at.Y, size.Width, size.Height)
			Place(p.panel, at.X, at.Y, size.Width, size.Height)
		},
	}.Renderer()
}

// ShowPanel opens a dialog whose content brings its own title and buttons.
func ShowPanel(c fyne.Canvas, content fyne.CanvasObject) *Popup {
	return showPopup(c, nil, Pad(content, 20, 20, 20, 20), 480)
}

// ShowDialog opens a titled dialog. Its buttons stand at the right, after a
// Cancel that has the keyboard. Ctrl+Enter presses the last.
func ShowDialog(c fyne.Canvas, title string, body fyne.CanvasObject, buttons ...*Button) *Popup {
	cancel := NewButton("Cancel", Plain, nil)
	var submit *Button
	reason := NewLabel("", Secondary)
	if len(buttons) > 0 {
		// A tip would lie under the dialog.
		submit = buttons[len(buttons)-1]
		reason = submit.Reason()
	}
	foot := Row(8, reason, cancel)
	for _, button := range buttons {
		foot.Add(button)
	}
	p := ShowPanel(c, Column(12, NewLabel(title, Subtitle), body, Pad(foot, 4, 0, 0, 0)))
	cancel.OnTapped = p.Close
	p.submit = submit
	c.Focus(cancel)
	return p
}

// Confirm asks before a destructive choice. Each of its buttons closes it.
func Confirm(c fyne.Canvas, title, text string, buttons ...*Button) *Popup {
	p := ShowDialog(c, title, NewParagraph(text, Body), buttons...)
	p.submit = nil // A choice is not made by habit.
	for _, button := range buttons {
		action := button.OnTapped
		button.OnTapped = func() {
			p.Close()
			action()
		}
	}
	return p
}
