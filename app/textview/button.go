package textview

import (
	"slices"

	"fyne.io/fyne/v2"

	"drover/app/theme"
)

const buttonPad = 6

// placedButton is a button where it was last drawn.
type placedButton struct {
	area
	do func()
}

func (b Button) label() []Span { return []Span{{b.Text, Style{Size: Small, Color: b.Icon.Color}}} }

func (v *View) buttonWidth(b Button) float32 {
	width := ceil(v.spansWidth(b.label())) + 2*buttonPad
	if b.Icon.Name != "" {
		width += iconSize + 4
	}
	return width
}

func (p *painter) rowButtons(r placed) {
	// They keep clear of the scroll bar, which would take their clicks.
	_, right := p.v.edges(r.Row, r.to)
	right = min(right+buttonPad, r.to-barReach)
	for _, b := range slices.Backward(r.Buttons) {
		a := area{right - p.v.buttonWidth(b), r.top - 1, right, r.top + r.lineHeight + 1}
		if a == p.v.pointer.button {
			p.box(a, ink(theme.Hover), nil, theme.ControlRadius)
		}
		x := a.left + buttonPad
		if b.Icon.Name != "" {
			p.icon(b.Icon, x, r.top+r.lineHeight/2)
			x += iconSize + 4
		}
		p.spans(b.label(), x, r.top+r.baseline)
		p.buttons = append(p.buttons, placedButton{a, b.Do})
		right = a.left
	}
}

func (p *painter) buttonAt(at fyne.Position) placedButton {
	for _, b := range p.buttons {
		if at.X >= b.left && at.X < b.right && at.Y >= b.top && at.Y < b.bottom {
			return b
		}
	}
	return placedButton{}
}
