package textview

import "slices"

// Edit replaces the rows from From up to To.
type Edit struct {
	From, To int
	Rows     []Row
}

// Apply makes edits in order, each counting rows as the one before left them.
// The viewport and the selection stay on the rows that they were on.
func (v *View) Apply(edits ...Edit) {
	for _, e := range edits {
		v.apply(e)
	}
	v.pointer.row = -1
	v.redraw()
}

func (v *View) apply(e Edit) {
	shift := len(e.Rows) - (e.To - e.From)
	drift := v.drift(e)
	first := len(v.rows) == 0
	v.rows = slices.Replace(v.rows, e.From, e.To, e.Rows...)
	// move follows a row through the edit, and reports whether it is still there.
	move := func(row *int) bool {
		switch {
		case *row < e.From || first:
			return true
		case *row >= e.To:
			*row += shift
			return true
		}
		wanted := *row + drift
		*row = min(max(wanted, e.From), e.From+len(e.Rows))
		return wanted >= e.From && wanted < e.From+len(e.Rows)
	}
	if !move(&v.top.row) {
		v.top.offset = 0
	}
	for _, p := range []*position{&v.selection.anchor, &v.selection.head} {
		if !move(&p.row) {
			p.offset = 0
		}
	}
	if !move(&v.current) {
		v.current = -1
	}
	layouts := make(map[int]*layout, len(v.layouts))
	for row, l := range v.layouts {
		if row < e.From {
			layouts[row] = l
		} else if row >= e.To {
			layouts[row+shift] = l
		}
	}
	v.layouts = layouts
	clear(v.fresh)
}

// drift returns how far the text at the top of the viewport moves, when an edit
// replaces it with rows that still hold it.
func (v *View) drift(e Edit) int {
	if v.top.row < e.From || v.top.row >= e.To {
		return 0
	}
	// One row alone, such as "}", would match all over.
	landmark := v.rows[v.top.row:min(v.top.row+3, e.To)]
	was := v.top.row - e.From
	for distance := range max(was+1, len(e.Rows)) {
		for _, at := range [2]int{was + distance, was - distance} {
			if at >= 0 && at+len(landmark) <= len(e.Rows) && slices.EqualFunc(landmark, e.Rows[at:at+len(landmark)], sameText) {
				return at - was
			}
		}
	}
	return 0
}

func sameText(a, b Row) bool { return a.length() == b.length() && a.Text() == b.Text() }
