package kit

import (
	"sort"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"
)

// List scrolls through rows of known heights, and has widgets only for those in view.
type List[R fyne.CanvasObject] struct {
	widget.BaseWidget
	// Length and Height are asked on Reload.
	Length func() int
	Height func(i int) float32
	// Create makes a row, and Update fills one in.
	Create func() R
	Update func(i int, row R)

	tops   []float32 // One more than there are rows.
	rows   []R
	shown  []int // The index that each of rows shows, or -1.
	sheet  *fyne.Container
	scroll *container.Scroll
}

// NewList returns a list. Set its four functions, then call Reload.
func NewList[R fyne.CanvasObject]() *List[R] {
	l := &List[R]{tops: []float32{0}}
	l.sheet = container.New(sheet{l.TotalHeight})
	l.scroll = container.NewVScroll(l.sheet)
	listScrolls = enrol(listScrolls, l.scroll)
	l.scroll.OnScrolled = func(fyne.Position) { l.fill(false) }
	l.ExtendBaseWidget(l)
	return l
}

type sheet struct{ height func() float32 }

func (sheet) Layout([]fyne.CanvasObject, fyne.Size)   {}
func (s sheet) MinSize([]fyne.CanvasObject) fyne.Size { return fyne.NewSize(0, s.height()) }

// TotalHeight returns the height of all rows together.
func (l *List[R]) TotalHeight() float32 { return l.tops[len(l.tops)-1] }

// Reload shows changed rows.
func (l *List[R]) Reload() {
	before := l.TotalHeight()
	l.measure()
	if l.TotalHeight() != before {
		l.scroll.Refresh()
	}
	l.fill(true)
}

func (l *List[R]) measure() {
	l.tops = l.tops[:1]
	for i := range l.Length() {
		l.tops = append(l.tops, l.tops[i]+l.Height(i))
	}
}

// Reveal scrolls just far enough to show a row.
func (l *List[R]) Reveal(i int) {
	if i < 0 || i >= len(l.tops)-1 || l.Size().Height == 0 {
		return
	}
	l.scroll.ScrollToOffset(fyne.NewPos(0, min(max(l.scroll.Offset.Y, l.tops[i+1]-l.Size().Height), l.tops[i])))
	l.fill(false)
}

func (l *List[R]) fill(update bool) {
	count := len(l.tops) - 1
	top := l.scroll.Offset.Y
	first := sort.Search(count, func(i int) bool { return l.tops[i+1] > top })
	end := max(first, sort.Search(count, func(i int) bool { return l.tops[i] >= top+l.Size().Height }))
	for len(l.rows) < end-first {
		row := l.Create()
		l.rows = append(l.rows, row)
		l.shown = append(l.shown, -1)
		l.sheet.Objects = append(l.sheet.Objects, row)
	}
	// Row i always lands in widget i mod n, so scrolling refills only the rows that come into view.
	for slot, row := range l.rows {
		n := len(l.rows)
		i := first + ((slot-first)%n+n)%n
		if i >= end {
			l.shown[slot] = -1
			SetVisible(row, false)
			continue
		}
		if update || l.shown[slot] != i {
			l.shown[slot] = i
			l.Update(i, row)
		}
		Place(row, 0, l.tops[i], l.Size().Width, l.tops[i+1]-l.tops[i])
		SetVisible(row, true)
	}
}

// CreateRenderer implements fyne.Widget.
func (l *List[R]) CreateRenderer() fyne.WidgetRenderer {
	return Drawing{
		Widget: l, Parts: []fyne.CanvasObject{l.scroll},
		Min: func() fyne.Size { return fyne.Size{} },
		Draw: func(size fyne.Size) {
			l.measure()
			l.scroll.Resize(size)
			l.fill(true)
		},
	}.Renderer()
}
