package textview

// maxBuilt is how many of a source's rows are kept: a few screens.
const maxBuilt = 1024

// Source makes rows as they come into sight, for a text too long to hold as rows.
type Source interface {
	Len() int
	Row(i int) Row
	// Texts returns what Find searches in a row and in the half beside it. It is
	// called for every row, so it must be cheap.
	Texts(i int) [2]string
}

// SetSource shows another text from its start. [View.Apply] cannot change it.
func (v *View) SetSource(source Source) {
	v.rows = nil
	v.source = source
	v.restart()
}

// Replace shows another version of the text. The viewport and the selection go
// to the rows that moved returns for theirs.
func (v *View) Replace(source Source, moved func(row int) int) {
	ends := [2]*position{&v.selection.anchor, &v.selection.head}
	if v.Len() == 0 || source.Len() == 0 {
		v.SetSource(source)
		return
	}
	texts := [2]string{v.half(ends[0].row).Text(), v.half(ends[1].row).Text()}
	v.rows = nil
	v.source = source
	v.pointer.hovered = hovered{row: -1}
	clear(v.built)
	// At the very top, what arrives above is meant to be seen.
	if v.top != (anchor{}) {
		v.top.row = moved(v.top.row)
	}
	for i, end := range ends {
		end.row = moved(end.row)
		if v.half(end.row).Text() != texts[i] {
			end.offset = 0
		}
	}
	v.Reload()
}

// Reload asks the source again for the rows in sight.
func (v *View) Reload() {
	clear(v.built)
	clear(v.layouts)
	clear(v.fresh)
	v.redraw()
}

func (v *View) row(i int) *Row {
	if v.source == nil {
		return &v.rows[i]
	}
	r := v.built[i]
	if r == nil {
		if len(v.built) == maxBuilt {
			clear(v.built)
		}
		r = new(v.source.Row(i))
		v.built[i] = r
	}
	return r
}

// half returns a row or, if it is divided, the half that the selection is in.
func (v *View) half(i int) *Row {
	r := v.row(i)
	if v.beside && r.Beside != nil {
		return r.Beside
	}
	return r
}

func (v *View) halfAt(i int, beside bool) (*Row, *layout) {
	r := v.row(i)
	l := v.layout(i)
	if beside && r.Beside != nil {
		return r.Beside, l.beside
	}
	return r, l
}

func (v *View) texts(i int) [2]string {
	if v.source != nil {
		return v.source.Texts(i)
	}
	r := &v.rows[i]
	if r.Beside != nil {
		return [2]string{r.Text(), r.Beside.Text()}
	}
	return [2]string{r.Text()}
}
