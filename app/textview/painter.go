package textview

import (
	"image/color"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"drover/app/theme"
	"drover/convoy/task"
)

// painter is the view's renderer.
type painter struct {
	sheet
	v    *View
	size fyne.Size
	// buttons are those of the last frame.
	buttons []placedButton
}

func newPainter(v *View) *painter {
	return &painter{v: v, sheet: sheet{icons: map[theme.Tinted]*pool[canvas.Raster]{}}}
}

func (p *painter) Destroy()                     {}
func (p *painter) MinSize() fyne.Size           { return fyne.Size{} }
func (p *painter) Objects() []fyne.CanvasObject { return p.objects }

// Layout is also called whenever Fyne sees that a text object has changed.
func (p *painter) Layout(size fyne.Size) {
	if size != p.size {
		p.size = size
		p.v.redraw()
	}
}

// Refresh is Fyne's word that the theme may have changed.
func (p *painter) Refresh() {
	p.v.metrics = newMetrics()
	p.v.widest = 0
	clear(p.v.layouts)
	clear(p.v.fresh)
	clear(p.icons)
	p.v.redraw()
}

func (v *View) redraw() {
	if size := v.Size(); size.Width <= 0 || size.Height <= 0 {
		return
	}
	v.settle()
	v.painter.frame()
	v.layouts, v.fresh = v.fresh, v.layouts
	clear(v.fresh)
	canvas.Refresh(v)
}

// placed is a row in sight. Its text lies between top and bottom.
type placed struct {
	*Row
	*layout
	index                             int
	top, bottom, lineHeight, baseline float32
	// from and to are its left and right edges. It may be one half of a divided row.
	from, to          float32
	divided, isBeside bool
}

// inHalf reports whether the row is in the left or right half, as a whole row is in both.
func (r placed) inHalf(beside bool) bool { return !r.divided || r.isBeside == beside }

// halves returns a divided row as two.
func (r placed) halves() []placed {
	if r.Beside == nil {
		return []placed{r}
	}
	r.divided = true
	right := r
	r.to = round(r.to / 2)
	right.Row = r.Beside
	right.layout = r.beside
	right.from = r.to
	right.isBeside = true
	return []placed{r, right}
}

func (p *painter) frame() {
	v := p.v
	var rows []placed
	for i, y := v.top.row, -v.top.offset; i < v.Len() && y < v.Size().Height; i++ {
		r := placed{Row: v.row(i), layout: v.layout(i), index: i, to: v.Size().Width}
		r.lineHeight, r.baseline = v.metrics.line(r.Row)
		above, below := v.margins(i)
		r.top = y + above
		r.bottom = r.top + v.innerHeight(i)
		rows = append(rows, r.halves()...)
		y = r.bottom + below
		if r.slides() {
			v.widest = max(v.widest, r.left+r.width+v.Inset.Width+barReach)
		}
	}
	v.sideways = round(min(max(v.sideways, 0), v.overhang()))

	p.reset()
	p.buttons = p.buttons[:0]
	p.cards(rows)
	for _, r := range rows {
		p.ground(r)
	}
	for _, r := range rows {
		p.marks(r)
		p.words(r)
		p.margin(r)
		p.cursor(r)
		p.trailer(r)
		p.rowButtons(r)
		if r.Object != nil {
			p.add(r.Object, area{r.left, r.top, r.right, r.bottom})
		}
	}
	p.bars()
	p.linkAddress()
	if v.ringed && v.current < 0 && !v.CursorInSight() {
		p.box(area{1, 1, v.Size().Width - 1, v.Size().Height - 1}, nil, faded(theme.Accent, 0x80), 2)
	}
}

func ink(name fyne.ThemeColorName) color.Color {
	if name == "" {
		name = theme.Text
	}
	return theme.Color(name)
}

func faded(name fyne.ThemeColorName, alpha uint8) color.Color {
	c := color.NRGBAModel.Convert(ink(name)).(color.NRGBA)
	c.A = alpha
	return c
}

func (p *painter) cards(rows []placed) {
	const outOfSight = 4 * theme.CardRadius
	for i := 0; i < len(rows); i++ {
		card := rows[i].Card
		first := rows[i]
		if card == nil {
			continue
		}
		for i+1 < len(rows) && rows[i+1].Card == card {
			i++
		}
		size := p.v.Size()
		inset := p.v.Inset.Width
		a := area{inset + card.Indent, -outOfSight, size.Width - inset, size.Height + outOfSight}
		if p.v.opensCard(first.index) {
			a.top = first.top - first.Pad - card.padding()
			if card.Flush {
				a.top -= first.Above
			}
		}
		if p.v.closesCard(rows[i].index) {
			a.bottom = rows[i].bottom + rows[i].Pad + card.padding()
			if card.Flush {
				a.bottom += rows[i].Below
			}
		}
		p.box(a, ink(card.Fill), ink(card.Border), theme.CardRadius)
	}
}

// ground draws what lies behind a row's text.
func (p *painter) ground(r placed) {
	v := p.v
	left, right := v.edges(r.Row, v.Size().Width)
	if r.Card != nil && r.Card.Flush {
		p.flushGround(r)
	} else if r.Background != "" {
		p.box(area{r.from, r.top - r.Pad, r.to, r.bottom + r.Pad}, ink(r.Background), nil, 0)
	}
	if r.isBeside {
		p.box(area{r.from, r.top, r.from + 1, r.bottom}, ink(theme.Line), nil, 0)
	}
	halo := area{left - gap, r.top - hoverPad + 1, right + gap, r.bottom + hoverPad - 1}
	if r.index == v.pointer.row {
		p.box(halo, ink(theme.Raised), nil, theme.ControlRadius)
	}
	if r.index == v.current {
		p.box(halo, nil, ink(theme.Accent), theme.ControlRadius)
	}
	for depth, indent := range r.Rails {
		x := v.Inset.Width + indent
		top := r.top
		if r.index > 0 && len(v.row(r.index-1).Rails) > depth {
			above, _ := v.margins(r.index)
			_, below := v.margins(r.index - 1)
			top -= above + below
		}
		p.box(area{x, top, x + 3, r.bottom}, ink(theme.Line), nil, 0)
	}
	if r.Columns != nil {
		y := r.bottom + hoverPad
		p.box(area{r.left, y - 1, r.left + r.tableWidth, y}, ink(theme.Line), nil, 0)
	}
}

// flushGround draws the background of a row in a flush card, and the line above it.
func (p *painter) flushGround(r placed) {
	inset := p.v.Inset.Width + 1
	a := area{inset + r.Card.Indent, r.top - r.Pad - r.Above, p.v.Size().Width - inset, r.bottom + r.Pad + r.Below}
	opens := p.v.opensCard(r.index)
	if r.Background != "" {
		filled := a
		var top, bottom float32
		if opens {
			filled.top++
			top = theme.CardRadius - 1
		}
		if p.v.closesCard(r.index) {
			filled.bottom--
			bottom = theme.CardRadius - 1
		}
		p.box(filled, ink(r.Background), nil, 0)
		p.roundLastBox(top, bottom)
	}
	if r.Parted && !opens {
		p.box(area{a.left, a.top, a.right, a.top + 1}, ink(theme.Line), nil, 0)
	}
}

// marks draws the matches of a search, and the selection.
func (p *painter) marks(r placed) {
	v := p.v
	for _, mark := range r.Marks {
		p.mark(r, mark.Start, mark.End, ink(r.MarkColor))
	}
	if len(v.query) > 0 {
		shown := 0
		if n := len(r.runs); n > 0 {
			shown = r.runs[n-1].from + len(r.runs[n-1].text)
		}
		for offset := range v.matchesIn(task.Clip(r.Text(), shown+len(v.query))) {
			p.mark(r, offset, offset+len(v.query), ink(theme.Match))
		}
	}
	if start, end, selected := v.selection.within(r.index, r.length()); selected && p.selectable(r) {
		tint := ink(theme.Selection)
		p.mark(r, start, end, tint)
		if len(r.runs) == 0 {
			p.box(area{r.left, r.top, r.left + 4, r.bottom}, tint, nil, 0)
		}
	}
}

// selectable reports whether a row within the selection is part of it.
func (p *painter) selectable(r placed) bool {
	ends := p.v.selection
	return r.inHalf(p.v.beside) && r.Object == nil && (!r.Aside || r.Spans != nil && p.v.half(ends.anchor.row).Aside && p.v.half(ends.head.row).Aside)
}

// mark tints the text between two offsets, with one box for each stretch of a line.
func (p *painter) mark(r placed, start, end int, tint color.Color) {
	origin := r.left - p.v.shiftOf(r.Row)
	var open area
	flush := func() {
		if open.right > open.left {
			p.box(open, tint, nil, 0)
		}
	}
	for _, run := range r.runs {
		if run.to <= start || run.from >= end {
			continue
		}
		top := r.top + float32(run.line)*r.lineHeight
		a := area{origin + p.v.xOf(run, start), top, origin + p.v.xOf(run, end), top + r.lineHeight}
		if open != (area{}) && a.top == open.top {
			open.right = a.right
			continue
		}
		flush()
		open = a
	}
	flush()
}

func (p *painter) words(r placed) {
	size := p.v.Size()
	origin := r.left - p.v.shiftOf(r.Row)
	for _, run := range r.runs {
		x := origin + run.x
		top := r.top + float32(run.line)*r.lineHeight
		if x > size.Width || x+run.width < 0 || top > size.Height || top+r.lineHeight < 0 || strings.TrimLeft(run.text, " ") == "" {
			continue
		}
		y := top + r.baseline
		f := p.v.metrics.font(run.style)
		c := ink(run.style.Color)
		p.text(run.text, f, c, x, y, run.width)
		if run.style.Strike {
			y -= round(f.size * 0.3)
			p.box(area{x, y - 1, x + run.width, y}, c, nil, 0)
		} else if link := run.style.Link; link != nil && link == p.v.pointer.link {
			p.box(area{x, y + 1, x + run.width, y + 2}, c, nil, 0)
		}
	}
}

func (p *painter) spans(spans []Span, x, baseline float32) {
	for _, span := range spans {
		width := p.v.metrics.width(span.Text, span.Style)
		if strings.TrimLeft(span.Text, " ") != "" {
			p.text(span.Text, p.v.metrics.font(span.Style), ink(span.Color), x, baseline, width)
		}
		x += width
	}
}

// margin draws what stands before a row's text.
func (p *painter) margin(r placed) {
	v := p.v
	if r.Gutter != nil && v.shiftOf(r.Row) > 0 {
		cover := r.Background
		if cover == "" {
			cover = theme.Background
		}
		p.box(area{0, r.top, r.left, r.bottom}, ink(cover), nil, 0)
	}
	left, _ := v.edges(r.Row, v.Size().Width)
	p.spans(r.Gutter, r.from+left, r.top+r.baseline)
	if r.Marker != "" {
		marker := []Span{{r.Marker, Style{Color: theme.Dim}}}
		p.spans(marker, r.left-gap-v.spansWidth(marker), r.top+r.baseline)
	}
	if r.Icon.Name != "" {
		p.icon(r.Icon, r.left-IconIndent, r.top+r.lineHeight/2)
	}
}

func (p *painter) trailer(r placed) {
	_, right := p.v.edges(r.Row, p.v.Size().Width)
	middle := r.top + r.lineHeight/2
	if r.TrailerIcon.Name != "" {
		p.icon(r.TrailerIcon, right-iconSize+2, middle)
	}
	p.spans(r.Trailer, r.right+gap, r.top+r.baseline)
	if start := r.left + r.width + min(r.width, gap); r.Rule && start < r.right {
		p.box(area{start, middle, r.right, middle + 1}, ink(theme.Line), nil, 0)
	}
}

func (p *painter) bars() {
	size := p.v.Size()
	for _, bar := range []axis{vertical, horizontal} {
		t := p.v.thumb(bar)
		if t.length == 0 {
			continue
		}
		thickness := float32(5)
		tint := faded(theme.Dim, 0x60)
		if p.v.pointer.bar == bar {
			thickness = 8
			tint = faded(theme.Dim, 0xa0)
		}
		a := area{size.Width - 2 - thickness, t.start + 2, size.Width - 2, t.start + t.length - 2}
		if bar == horizontal {
			a = area{t.start + 2, size.Height - 2 - thickness, t.start + t.length - 2, size.Height - 2}
		}
		p.box(a, tint, nil, thickness/2)
	}
}

// linkAddress shows where a link leads, since its words can claim anything.
func (p *painter) linkAddress() {
	v := p.v
	link := v.pointer.link
	if v.current >= 0 {
		link = v.row(v.current).firstLink()
	}
	if link == nil {
		return
	}
	// Without any user name, which could pose as the host.
	shown := *link.address
	shown.User = nil
	address := []Span{{task.OneLine(shown.String(), 90), Style{Color: theme.Dim, Size: Small}}}
	height, baseline := v.metrics.line(&Row{})
	top := v.Size().Height - height - 4
	p.box(area{4, top, v.spansWidth(address) + 4 + 2*gap, top + height}, ink(theme.Raised), ink(theme.Line), theme.ControlRadius)
	p.spans(address, 4+gap, top+baseline)
}
