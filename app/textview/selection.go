package textview

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"fyne.io/fyne/v2"
)

// position is a byte offset in a row's own text.
type position struct{ row, offset int }

func (p position) before(q position) bool {
	return p.row < q.row || p.row == q.row && p.offset < q.offset
}

// selection runs from where the user began to where they are now.
type selection struct{ anchor, head position }

func (s selection) empty() bool { return s.anchor == s.head }

func (s selection) ordered() (from, to position) {
	if s.head.before(s.anchor) {
		return s.head, s.anchor
	}
	return s.anchor, s.head
}

// within returns the part of a row of this length that is selected.
func (s selection) within(row, length int) (start, end int, selected bool) {
	from, to := s.ordered()
	if s.empty() || row < from.row || row > to.row {
		return 0, 0, false
	}
	start = 0
	end = length
	if row == from.row {
		start = min(from.offset, length)
	}
	if row == to.row {
		end = min(to.offset, length)
	}
	return start, end, true
}

// SelectAll selects every row.
func (v *View) SelectAll() {
	if last := v.Len() - 1; last >= 0 {
		v.selection = selection{head: position{last, v.half(last).length()}}
		v.redraw()
	}
}

// SelectedText returns the selection as it was given: tabs, long lines and all.
func (v *View) SelectedText() string {
	text, found := v.selected(false)
	if !found {
		text, _ = v.selected(true)
	}
	return text
}

// selected returns the selection in the rows that are asides, or in those that are not.
func (v *View) selected(asides bool) (_ string, found bool) {
	var text strings.Builder
	from, to := v.selection.ordered()
	for i := from.row; i <= min(to.row, v.Len()-1); i++ {
		r := v.half(i)
		if r.Aside != asides {
			continue
		}
		if found && !r.Continues {
			text.WriteByte('\n')
		}
		found = true
		start, end, _ := v.selection.within(i, r.length())
		text.WriteString(r.Text()[start:end])
	}
	return text.String(), found
}

func (v *View) copyTo(clipboard fyne.Clipboard) {
	if !v.selection.empty() {
		// A clipboard holds UTF-8, and ends at a NUL.
		clipboard.SetContent(strings.ReplaceAll(strings.ToValidUTF8(v.SelectedText(), "\ufffd"), "\x00", "\ufffd"))
	}
}

func (v *View) selectWord(p position) {
	text := v.half(p.row).Text()
	outside := func(r rune) bool { return r != '_' && !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) }
	start := 0
	end := len(text)
	if i := strings.LastIndexFunc(text[:p.offset], outside); i >= 0 {
		_, size := utf8.DecodeRuneInString(text[i:])
		start = i + size
	}
	if i := strings.IndexFunc(text[p.offset:], outside); i >= 0 {
		end = p.offset + i
	}
	if start == end {
		_, size := utf8.DecodeRuneInString(text[end:])
		end += size
	}
	v.selection = selection{position{p.row, start}, position{p.row, end}}
}

// hit is what lies at a point of the view.
type hit struct {
	position
	link *Link
	// onRow is false in the space between rows, and below the last.
	onRow bool
	// inGutter says that the point is in the gutter of a line that can be picked.
	inGutter bool
}

func (v *View) hitAt(p fyne.Position) hit { return v.hitIn(p, v.isBeside(p)) }

func (v *View) isBeside(p fyne.Position) bool { return p.X >= round(v.Size().Width/2) }

// hitIn is hitAt for one half of divided rows.
func (v *View) hitIn(p fyne.Position, beside bool) hit {
	if v.Len() == 0 {
		return hit{}
	}
	at := v.shifted(v.top, p.Y)
	r, l := v.halfAt(at.row, beside)
	lineHeight, _ := v.metrics.line(r)
	above, _ := v.margins(at.row)
	y := at.offset - above
	h := hit{position: position{row: at.row}, onRow: y >= -hoverPad && y < float32(l.lines)*lineHeight+hoverPad}
	h.inGutter = v.OnGutter != nil && h.onRow && r.Gutter != nil && !r.Aside && p.X < l.left
	if y >= float32(l.lines)*lineHeight {
		h.offset = r.length()
		return h
	}
	x := p.X - l.left + v.shiftOf(r)
	if run, distance, found := l.nearest(x, int(max(y, 0)/lineHeight)); found {
		h.offset = v.offsetAt(run, x)
		if distance == 0 && y >= 0 {
			h.link = run.style.Link
		}
	}
	return h
}

// slides reports whether a row scrolls sideways.
func (r *Row) slides() bool {
	return !r.Wrap && !r.Aside && r.Trailer == nil && r.TrailerIcon.Name == "" && r.Buttons == nil
}

func (v *View) shiftOf(r *Row) float32 {
	if r.slides() {
		return v.sideways
	}
	return 0
}
