package textview

import "fyne.io/fyne/v2"

const (
	barReach = 12
	minThumb = 28
)

// axis names a scroll bar.
type axis uint8

const (
	noBar axis = iota
	vertical
	horizontal
)

// thumb is the part of a scroll bar that moves. Its length is 0 when all fits.
type thumb struct{ start, length, travel float32 }

func newThumb(track, shown, progress float32) thumb {
	length := min(max(track*shown, minThumb), track)
	return thumb{start: (track - length) * progress, length: length, travel: track - length}
}

// inRows returns an anchor as a number of rows, which is the scale of the
// vertical bar: heights are unknown away from the viewport.
func (v *View) inRows(a anchor) float64 { return float64(a.row) + float64(a.offset/v.height(a.row)) }

// ForgetWidths is for an owner whose rows have all been laid out another way.
func (v *View) ForgetWidths() { v.widest = 0 }

// overhang returns how far the widest row seen so far reaches out of sight.
func (v *View) overhang() float32 { return max(v.widest-v.Size().Width, 0) }

func (v *View) thumb(a axis) thumb {
	size := v.Size()
	if a == horizontal {
		if v.overhang() == 0 {
			return thumb{}
		}
		return newThumb(size.Width-barReach, size.Width/v.widest, v.sideways/v.overhang())
	}
	last := v.lastTop()
	if last == (anchor{}) {
		return thumb{}
	}
	end := v.inRows(last)
	return newThumb(size.Height, float32(1-end/float64(v.Len())), float32(v.inRows(v.top)/end))
}

// barAt returns the bar under a point, and how far along it the point is.
func (v *View) barAt(p fyne.Position) (axis, float32) {
	switch size := v.Size(); {
	case p.X >= size.Width-barReach && v.thumb(vertical).length > 0:
		return vertical, p.Y
	case p.Y >= size.Height-barReach && v.thumb(horizontal).length > 0:
		return horizontal, p.X
	}
	return noBar, 0
}

// moveThumb scrolls so that a bar's thumb starts at start.
func (v *View) moveThumb(a axis, start float32) {
	travel := v.thumb(a).travel
	if travel <= 0 {
		return
	}
	progress := min(max(start/travel, 0), 1)
	switch {
	case a == horizontal:
		v.sideways = progress * v.overhang()
		v.redraw()
	case progress == 1:
		v.ScrollToEnd()
	default:
		rows := float64(progress) * v.inRows(v.lastTop())
		row := int(rows)
		v.scrollTo(anchor{row, round(float32(rows-float64(row)) * v.height(row))})
	}
}
