package textview

import (
	"strings"

	"github.com/rivo/uniseg"

	"drover/convoy/task"
)

// IconIndent is the indent that a row needs for its icon.
const IconIndent = iconSize + gap

const (
	cardPadX, cardPadY = 12, 8
	gap                = 8
	iconSize           = 14
	// maxRun keeps each texture small, and lets those out of sight be skipped.
	maxRun = 160
)

// run is a piece in its place. x counts from the start of the row's text.
type run struct {
	piece
	x, width float32
	line     int
}

// layout is a row's text, placed for one width of the view.
type layout struct {
	runs  []run
	lines int
	// left is where the text starts in the view, and right where it must end.
	left, right float32
	// width is that of the longest line.
	width float32
	// tableWidth is that of a table row's columns together.
	tableWidth float32
	// beside is the right half of a divided row.
	beside *layout
}

// edges returns where a row's content starts and ends in a view of this width.
func (v *View) edges(r *Row, width float32) (left, right float32) {
	left = v.Inset.Width
	right = width - v.Inset.Width
	if r.Card != nil {
		left = left + r.Card.Indent + cardPadX
		right = right - cardPadX
	}
	return left, right
}

func (v *View) spansWidth(spans []Span) (width float32) {
	for _, span := range spans {
		width += v.metrics.width(span.Text, span.Style)
	}
	return width
}

func (v *View) layOut(r *Row, width float32) *layout {
	if r.Beside == nil {
		return v.layOutText(r, width)
	}
	half := round(width / 2)
	l := v.layOutText(r, half)
	l.beside = v.layOutText(r.Beside, half)
	l.beside.left = l.beside.left + half
	l.beside.right = l.beside.right + half
	return l
}

func (v *View) layOutText(r *Row, width float32) *layout {
	l := &layout{lines: 1}
	l.left, l.right = v.edges(r, width)
	l.left += v.spansWidth(r.Gutter) + r.Indent
	if r.Trailer != nil {
		l.right -= v.spansWidth(r.Trailer) + gap
	}
	if r.TrailerIcon.Name != "" {
		l.right -= iconSize
	}
	for _, b := range r.Buttons {
		l.right -= v.buttonWidth(b) + 2
	}
	// However deep the indent, some text must fit.
	room := max(l.right-l.left, 60)
	pieces := r.pieces()
	switch {
	case r.Columns != nil:
		v.placeCells(l, pieces, r.Columns, room)
	case r.Wrap:
		v.wrap(l, pieces, 0, room, min(v.hang(r, pieces), room/3))
	case !r.slides():
		v.placeLine(l, pieces)
		v.ellipsise(l, room)
	default:
		v.placeLine(l, pieces)
	}
	return l
}

func (v *View) place(l *layout, p piece, x float32, line int) (end float32) {
	width := v.metrics.width(p.text, p.style)
	l.runs = append(l.runs, run{piece: p, x: x, width: width, line: line})
	l.width = max(l.width, x+width)
	l.lines = max(l.lines, line+1)
	return x + width
}

func (v *View) placeLine(l *layout, pieces []piece) {
	var x float32
	for _, p := range pieces {
		for len(p.text) > maxRun {
			var head piece
			head, p = p.cut(len(task.Clip(p.text, maxRun)))
			x = v.place(l, head, x, 0)
		}
		x = v.place(l, p, x, 0)
	}
}

// ellipsise ends a line that would run into its trailer.
func (v *View) ellipsise(l *layout, room float32) {
	if l.width <= room {
		return
	}
	end := l.runs[len(l.runs)-1].to
	for i, r := range l.runs {
		dots := v.metrics.width("…", r.style)
		if r.x+r.width+dots > room {
			head, tail := r.cut(v.metrics.fitting(r.text, r.style, room-dots-r.x))
			tail.text = "…"
			tail.to = end
			tail.standIn = true
			l.runs = l.runs[:i]
			l.width = 0
			v.place(l, tail, v.place(l, head, r.x, 0), 0)
			return
		}
	}
}

// placeCells shares room among a table's columns, and wraps each cell in its own.
func (v *View) placeCells(l *layout, pieces []piece, wanted []int, room float32) {
	const between = 2 * gap
	widths := share(wanted, v.metrics.font(Style{}).advance, between, room)
	var x float32
	for column, width := range widths {
		end := 0
		for end < len(pieces) && (!pieces[end].nextCell || column == len(widths)-1) {
			end++
		}
		v.wrap(l, pieces[:end], x, max(width-between, gap), 0)
		pieces = pieces[min(end+1, len(pieces)):]
		x = x + width
	}
	l.tableWidth = x
}

// share gives each column what it wants or, when room is short, takes from the widest.
func share(wanted []int, advance, between, room float32) []float32 {
	widths := make([]float32, len(wanted))
	for limit := room; ; limit *= 0.95 {
		var total float32
		for i, characters := range wanted {
			widths[i] = min(float32(characters)*advance+between, limit)
			total += widths[i]
		}
		if total <= room {
			return widths
		}
	}
}

func (v *View) hang(r *Row, pieces []piece) float32 {
	if !r.Hangs {
		return 0
	}
	spaces := 2
	for _, p := range pieces {
		rest := strings.TrimLeft(p.text, " ")
		spaces += len(p.text) - len(rest)
		if rest != "" {
			break
		}
	}
	return float32(spaces) * v.metrics.font(Style{Mono: true}).advance
}

// wrap places pieces in a column, breaking lines where Unicode allows. Lines
// after the first are indented by hang.
func (v *View) wrap(l *layout, pieces []piece, left, room, hang float32) {
	var (
		pending []piece
		used    float32
		line    int
	)
	// Words are measured singly but drawn in runs, which is far cheaper.
	add := func(p piece, width float32) {
		used += width
		if n := len(pending) - 1; n >= 0 && !p.standIn && !pending[n].standIn && pending[n].style == p.style && len(pending[n].text) < maxRun {
			pending[n].text = pending[n].text + p.text
			pending[n].to = p.to
			return
		}
		pending = append(pending, p)
	}
	endLine := func() {
		x := left
		for _, p := range pending {
			x = v.place(l, p, x, line)
		}
		pending = pending[:0]
		used = 0
		line = line + 1
		left = left + hang
		room = room - hang
		hang = 0
	}
	for _, word := range words(pieces) {
		var width float32
		for _, p := range word {
			width += v.metrics.width(strings.TrimRight(p.text, " "), p.style)
		}
		if used > 0 && used+width > room && width <= room-hang {
			endLine()
		}
		if width > room-hang && used+width > room {
			width = room + 1 // It is too long for any line, and is cut below.
		}
		for _, p := range word {
			for width > room && used+v.metrics.width(p.text, p.style) > room {
				fits := v.metrics.fitting(p.text, p.style, room-used)
				if fits == 0 && used == 0 {
					fits = boundaries(p.text)[0]
				}
				if fits == len(p.text) {
					break
				}
				var head piece
				head, p = p.cut(fits)
				if fits > 0 {
					add(head, 0)
				}
				endLine()
			}
			add(p, v.metrics.width(p.text, p.style))
		}
	}
	endLine()
}

// words groups pieces into stretches with no place to break a line inside
// them. Each ends with its trailing spaces.
func words(pieces []piece) [][]piece {
	var whole strings.Builder
	for _, p := range pieces {
		whole.WriteString(p.text)
	}
	var out [][]piece
	var current piece
	for rest, state := whole.String(), -1; rest != ""; {
		var segment string
		segment, rest, _, state = uniseg.FirstLineSegmentInString(rest, state)
		var word []piece
		for need := len(segment); need > 0; {
			for current.text == "" {
				current = pieces[0]
				pieces = pieces[1:]
			}
			var head piece
			head, current = current.cut(len(task.Clip(current.text, min(need, maxRun))))
			word = append(word, head)
			need = need - len(head.text)
		}
		out = append(out, word)
	}
	return out
}

// xOf returns where a byte offset of the row falls in a run.
func (v *View) xOf(r run, offset int) float32 {
	switch {
	case offset <= r.from:
		return r.x
	case offset >= r.to, r.standIn:
		return r.x + r.width
	}
	return r.x + v.metrics.width(r.text[:offset-r.from], r.style)
}

// offsetAt returns the offset between characters that is nearest to x in a run.
func (v *View) offsetAt(r run, x float32) int {
	if r.standIn {
		if x > r.x+r.width/2 {
			return r.to
		}
		return r.from
	}
	return r.from + v.metrics.fitting(r.text, r.style, x-r.x+v.metrics.font(r.style).advance/2)
}

// nearest returns the run that is closest to x on a line, or on the last line
// above it that has any, and how far it is.
func (l *layout) nearest(x float32, line int) (best run, distance float32, found bool) {
	for _, r := range l.runs {
		if r.line > line {
			continue
		}
		// In a table, a short cell straight above beats a tall one beside.
		d := max(r.x-x, x-r.x-r.width, 0)
		if r.line < line {
			if !l.endsCell(r) {
				continue
			}
			d += float32(line - r.line)
		}
		if !found || d < distance {
			best = r
			distance = d
			found = true
		}
	}
	return best, distance, found
}

// endsCell reports whether nothing follows r before a table's next cell.
func (l *layout) endsCell(r run) bool {
	for _, next := range l.runs {
		if next.from == r.to {
			return false
		}
	}
	return true
}
