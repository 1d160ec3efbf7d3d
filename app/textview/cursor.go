package textview

import (
	"fyne.io/fyne/v2"

	"drover/app/theme"
)

// Picked returns the rows that the line cursor is on, which are those of the
// selection, and whether it is in the right half of divided rows. A cursor that
// is out of sight counts as being on the first row in sight.
func (v *View) Picked() (first, last int, beside bool) {
	if !v.CursorInSight() {
		return v.top.row, v.top.row, v.beside
	}
	from, to := v.selection.ordered()
	// A drag that ends at the start of a line has taken nothing of it.
	if to.row > from.row && to.offset == 0 && v.half(to.row).length() > 0 {
		to.row--
	}
	return from.row, to.row, v.beside
}

// CursorInSight reports whether the line cursor is drawn. Until the user puts it
// somewhere, it shows on the first row in place of a focus ring.
func (v *View) CursorInSight() bool {
	from, to := v.selection.ordered()
	top, end := v.Viewport()
	return v.OnGutter != nil && (v.picking || v.ringed) && to.row >= top && from.row < end
}

// Pick puts the line cursor on a row, and brings it into sight.
func (v *View) Pick(row int, beside bool) {
	if v.Len() == 0 {
		return
	}
	at := position{row: min(max(row, 0), v.Len()-1)}
	v.selection = selection{at, at}
	v.beside = beside
	v.picking = true
	v.Reveal(at.row)
}

// Reveal scrolls just far enough to show all of a row.
func (v *View) Reveal(row int) {
	v.useWidth(v.Size().Width)
	top := anchor{row: row}
	switch least := v.shifted(top, v.height(row)-v.Size().Height); {
	case top.before(v.top), top.before(least):
		v.scrollTo(top)
	case v.top.before(least):
		v.scrollTo(least)
	default:
		v.redraw()
	}
}

// MoveCursor moves the line cursor by some rows. With extend it selects whole lines.
func (v *View) MoveCursor(by int, extend bool) {
	if v.Len() == 0 {
		return
	}
	from := v.selection.anchor.row
	to := v.selection.head.row
	if top, end := v.Viewport(); to < top || to >= end {
		from = top
		to = top - by
	}
	to = min(max(to+by, 0), v.Len()-1)
	if !extend {
		v.Pick(to, v.beside)
		return
	}
	v.pickLines(from, to)
	v.Reveal(to)
}

// pickLines selects whole rows, from where the user began to where they are.
func (v *View) pickLines(from, to int) {
	v.picking = true
	if from <= to {
		v.selection = selection{position{row: from}, position{to, v.half(to).length()}}
	} else {
		v.selection = selection{position{from, v.half(from).length()}, position{row: to}}
	}
}

func (v *View) pickUnlessPicked(at fyne.Position) {
	first, last, _ := v.Picked()
	if row := v.hitAt(at).row; row < first || row > last || v.selection.empty() {
		v.Pick(row, v.isBeside(at))
	}
}

// endGutterPress is not called from MouseUp, after which Fyne would take the
// keyboard from whatever OnGutter gave it to.
func (v *View) endGutterPress() {
	if v.pointer.inGutter {
		v.pointer.inGutter = false
		v.OnGutter()
	}
}

// cursorKey handles a key that means something else in a view with a line cursor.
func (v *View) cursorKey(e *fyne.KeyEvent) bool {
	switch e.Name {
	case fyne.KeyUp:
		v.MoveCursor(-1, ShiftHeld())
	case fyne.KeyDown:
		v.MoveCursor(1, ShiftHeld())
	case fyne.KeyLeft, fyne.KeyRight:
		row, _, _ := v.Picked()
		if v.Len() == 0 || v.row(row).Beside == nil {
			return false
		}
		v.Pick(row, e.Name == fyne.KeyRight)
	case fyne.KeyReturn, fyne.KeyEnter, fyne.KeyDelete, fyne.KeyBackspace:
		v.OnLineKey(e.Name)
	default:
		return false
	}
	return true
}

// cursor draws the line cursor, and the sign that a gutter can be clicked.
func (p *painter) cursor(r placed) {
	v := p.v
	if v.OnGutter == nil {
		return
	}
	if from, to := v.selection.ordered(); (v.picking || v.ringed) && r.index >= from.row && r.index <= to.row && r.inHalf(v.beside) {
		top := r.top - r.Pad
		bottom := r.bottom + r.Pad
		if r.Gutter != nil && !r.Aside {
			p.box(area{r.from, top, r.left, bottom}, faded(theme.Accent, 0x28), nil, 0)
		}
		p.box(area{r.from, top, r.from + 3, bottom}, ink(theme.Accent), nil, 0)
	}
	if over := v.pointer.gutter; over.set && over.row == r.index && r.inHalf(over.beside) {
		const side = iconSize + 2
		middle := r.top + r.lineHeight/2
		p.box(area{r.left - side - 2, middle - side/2, r.left - 2, middle + side/2}, ink(theme.Accent), nil, 4)
		p.icon(Icon{theme.IconPlus, theme.OnAccent}, r.left-side-1, middle)
	}
}
