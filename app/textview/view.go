// Package textview is a virtualised view of styled text that can be selected,
// searched and copied. It measures and draws only the rows near its viewport,
// so a frame or an append costs the same however many rows it holds.
package textview

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"
)

// View shows rows of text. Its methods belong to the UI goroutine.
type View struct {
	widget.BaseWidget
	// Inset is the space around the rows.
	Inset fyne.Size
	// Follow keeps the end in sight as rows arrive, until the user scrolls up.
	Follow bool
	// OnScrolled is called when the user has moved the viewport.
	OnScrolled func()
	// OnJump is called for Home and End, for an owner that holds only some rows.
	OnJump func(toEnd bool)
	// OnRune and OnKey receive the typing that the view has no use for.
	OnRune func(rune)
	OnKey  func(*fyne.KeyEvent)
	// TakeKey, if set, sees a key first, and returns true to keep it from the view.
	TakeKey func(fyne.KeyName) bool
	// OnGutter gives the view a line cursor (see [View.Picked]). It is called when
	// lines have been picked with a click or a drag in their gutter.
	OnGutter func()
	// OnLineKey receives Enter, Delete and Backspace, for the line under that cursor.
	OnLineKey func(fyne.KeyName)
	// Menu returns what a secondary click offers beside copying.
	Menu func() []*fyne.MenuItem

	// The text is rows or, if it is set, source, of which built holds the rows in use.
	rows    []Row
	source  Source
	built   map[int]*Row
	metrics *metrics
	// layouts holds the rows that the last frame used, and fresh those used since.
	layouts, fresh map[int]*layout
	laidOutFor     float32

	top      anchor
	atEnd    bool
	sideways float32
	widest   float32

	selection selection
	// beside says that the selection is in the right half of divided rows.
	beside bool
	// picking says that the line cursor has been put somewhere.
	picking bool
	// query is in lower case, and scratch is where a text is made so.
	query, scratch []byte
	pointer        pointer
	ringed         bool
	// current is the row that Tab has reached, or -1.
	current int

	painter *painter
}

// New returns an empty view.
func New() *View {
	v := &View{built: map[int]*Row{}, layouts: map[int]*layout{}, fresh: map[int]*layout{}, metrics: newMetrics(), current: -1, atEnd: true}
	v.pointer.row = -1
	v.painter = newPainter(v)
	v.ExtendBaseWidget(v)
	return v
}

// CreateRenderer implements fyne.Widget.
func (v *View) CreateRenderer() fyne.WidgetRenderer { return v.painter }

// Len returns the number of rows.
func (v *View) Len() int {
	if v.source != nil {
		return v.source.Len()
	}
	return len(v.rows)
}

// Rows returns the rows, which the caller must not change. It builds all of a [Source].
func (v *View) Rows() []Row {
	if v.source == nil {
		return v.rows
	}
	rows := make([]Row, v.Len())
	for i := range rows {
		rows[i] = v.source.Row(i)
	}
	return rows
}

// SetRows shows another text, from its start or, with Follow, its end. The view
// keeps rows.
func (v *View) SetRows(rows []Row) {
	v.rows = rows
	v.source = nil
	v.restart()
}

func (v *View) restart() {
	v.top = anchor{}
	v.atEnd = true
	v.beside = true
	v.picking = false
	v.sideways = 0
	v.widest = 0
	v.selection = selection{}
	v.current = -1
	v.pointer.row = -1
	v.Reload()
}

// HeightFor returns the height that shows every row at this width, up to limit.
func (v *View) HeightFor(width, limit float32) float32 {
	v.useWidth(width)
	var height float32
	for i := 0; i < v.Len() && height < limit; i++ {
		height += v.height(i)
	}
	return min(height, limit)
}

func (v *View) useWidth(width float32) {
	if width != v.laidOutFor {
		v.laidOutFor = width
		clear(v.layouts)
		clear(v.fresh)
	}
}

func (v *View) layout(i int) *layout {
	l := v.fresh[i]
	if l == nil {
		l = v.layouts[i]
		if l == nil {
			l = v.layOut(v.row(i), v.laidOutFor)
		}
		v.fresh[i] = l
	}
	return l
}

// opensCard and closesCard report whether row i is the first or last of a card.
func (v *View) opensCard(i int) bool {
	return v.row(i).Card != nil && (i == 0 || v.row(i-1).Card != v.row(i).Card)
}

func (v *View) closesCard(i int) bool {
	return v.row(i).Card != nil && (i == v.Len()-1 || v.row(i+1).Card != v.row(i).Card)
}

// margins returns the space above and below the text of row i.
func (v *View) margins(i int) (above, below float32) {
	above = v.row(i).Above
	below = v.row(i).Below
	if i == 0 && !v.row(i).Aside {
		above = v.Inset.Height
	}
	if i == v.Len()-1 && !v.row(i).Aside {
		below = v.Inset.Height
	}
	if v.opensCard(i) {
		above += v.row(i).Card.padding()
	}
	if v.closesCard(i) {
		below += v.row(i).Card.padding()
	}
	return above + v.row(i).Pad, below + v.row(i).Pad
}

func (v *View) height(i int) float32 {
	above, below := v.margins(i)
	return above + v.innerHeight(i) + below
}

func (v *View) innerHeight(i int) float32 {
	r := v.row(i)
	height, _ := v.metrics.line(r)
	switch {
	case r.Object != nil:
		// Wrapped text learns its height by being given a width.
		l := v.layout(i)
		r.Object.Resize(fyne.NewSize(l.right-l.left, r.Object.Size().Height))
		return ceil(r.Object.MinSize().Height)
	case r.Beside != nil:
		l := v.layout(i)
		return height * float32(max(l.lines, l.beside.lines))
	case r.Wrap:
		return height * float32(v.layout(i).lines)
	}
	return height
}
