package textview

import "fyne.io/fyne/v2"

// anchor is a height in the text: so far below the top of a row. Scrolling is
// relative to a row, so nothing ever needs the height of all rows.
type anchor struct {
	row    int
	offset float32
}

func (a anchor) before(b anchor) bool { return a.row < b.row || a.row == b.row && a.offset < b.offset }

// shifted returns the anchor that is distance below a, within the text.
func (v *View) shifted(a anchor, distance float32) anchor {
	if v.Len() == 0 {
		return anchor{}
	}
	a.row = min(max(a.row, 0), v.Len()-1)
	a.offset = a.offset + distance
	for a.offset < 0 && a.row > 0 {
		a.row--
		a.offset += v.height(a.row)
	}
	for a.row < v.Len()-1 && a.offset >= v.height(a.row) {
		a.offset -= v.height(a.row)
		a.row++
	}
	a.offset = max(a.offset, 0)
	return a
}

// lastTop returns the top of the viewport when it shows the end.
func (v *View) lastTop() anchor {
	if v.Len() == 0 {
		return anchor{}
	}
	last := v.Len() - 1
	return v.shifted(anchor{row: last}, v.height(last)-v.Size().Height)
}

// settle brings the viewport within the text.
func (v *View) settle() {
	v.useWidth(v.Size().Width)
	last := v.lastTop()
	v.top = v.shifted(v.top, 0)
	if v.Following() || last.before(v.top) {
		v.top = last
	}
}

// Following reports whether the view is keeping the end in sight.
func (v *View) Following() bool { return v.Follow && v.atEnd }

// Hold keeps the viewport where it is through the next edits, even at the end.
func (v *View) Hold() { v.atEnd = false }

// AtEnd reports whether the end of the last row is in sight.
func (v *View) AtEnd() bool { return !v.top.before(v.lastTop()) }

func (v *View) scrollTo(a anchor) {
	v.useWidth(v.Size().Width)
	v.top = a
	v.atEnd = v.AtEnd()
	v.redraw()
	if v.OnScrolled != nil {
		v.OnScrolled()
	}
}

// ScrollBy moves the viewport down the text, or up for a negative distance.
func (v *View) ScrollBy(distance float32) { v.scrollTo(v.shifted(v.top, distance)) }

// ScrollToRow puts a row at the top of the viewport, as far as the text allows.
func (v *View) ScrollToRow(row int) { v.scrollTo(v.shifted(anchor{row: row}, 0)) }

// ScrollToEnd shows the end.
func (v *View) ScrollToEnd() { v.scrollTo(v.lastTop()) }

// Viewport returns the first row in sight, and the one after the last.
func (v *View) Viewport() (first, end int) {
	if v.Len() == 0 {
		return 0, 0
	}
	return v.top.row, v.shifted(v.top, v.Size().Height-1).row + 1
}

// Scrolled implements fyne.Scrollable, which also makes Fyne clip the view.
func (v *View) Scrolled(e *fyne.ScrollEvent) {
	by := e.Scrolled
	if by.DX == 0 && ShiftHeld() {
		by = fyne.Delta{DX: by.DY}
	}
	v.sideways -= by.DX
	v.ScrollBy(-by.DY * wheelGain)
}

// reveal scrolls a position into sight, if it is not.
func (v *View) reveal(p position) {
	r, l := v.halfAt(p.row, v.beside)
	lineHeight, _ := v.metrics.line(r)
	y, _ := v.margins(p.row)
	for _, run := range l.runs {
		if p.offset >= run.from && p.offset < run.to {
			y += float32(run.line) * lineHeight
			room := l.right - l.left
			if x := v.xOf(run, p.offset); !r.Wrap && (x < v.sideways || x > v.sideways+room*0.8) {
				v.sideways = x - room/3
			}
			break
		}
	}
	at := anchor{p.row, y}
	if at.before(v.top) || v.shifted(v.top, v.Size().Height-lineHeight).before(at) {
		v.scrollTo(v.shifted(at, -v.Size().Height/3))
		return
	}
	v.redraw()
}
