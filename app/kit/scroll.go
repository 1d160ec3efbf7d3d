package kit

import (
	"slices"
	"weak"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"
)

// Fyne's objects do not know their parents, so one that gains the keyboard
// looks for its own among all the scrolling areas. Only the UI thread uses these.
var (
	scrolls []weak.Pointer[container.Scroll]
	// listScrolls take the wheel as the others do, but each [List] reveals its own rows.
	listScrolls  []weak.Pointer[container.Scroll]
	lastRevealed fyne.CanvasObject
)

// Scroll scrolls content up and down, and follows the keyboard through it.
func Scroll(content fyne.CanvasObject) *container.Scroll {
	scroll := container.NewVScroll(content)
	scrolls = enrol(scrolls, scroll)
	return scroll
}

func enrol(known []weak.Pointer[container.Scroll], scroll *container.Scroll) []weak.Pointer[container.Scroll] {
	known = slices.DeleteFunc(known, func(p weak.Pointer[container.Scroll]) bool { return p.Value() == nil })
	return append(known, weak.Make(scroll))
}

// ForgetScrolls is for tests, which open one window after another. Fyne's test driver never frees
// a closed window, and each of its areas would be looked for at every change of focus.
func ForgetScrolls() {
	scrolls = nil
	listScrolls = nil
}

// reveal scrolls an object that has gained the keyboard into view.
func reveal(object fyne.CanvasObject) {
	// An object gains it again whenever its window does, and the user may have scrolled away on purpose.
	if object == lastRevealed {
		return
	}
	lastRevealed = object
	// An inner area is made before the one around it, and so moves first.
	for _, p := range scrolls {
		if scroll := p.Value(); scroll != nil && scroll.Content.Size().Height > scroll.Size().Height {
			revealIn(scroll, object)
		}
	}
}

func revealIn(scroll *container.Scroll, object fyne.CanvasObject) {
	const margin = 16
	where := fyne.CurrentApp().Driver().AbsolutePositionForObject
	top := where(object).Y - where(scroll).Y
	below := top + object.Size().Height - scroll.Size().Height
	if top >= 0 && below <= 0 {
		return
	}
	if holds(scroll, object) {
		scroll.ScrollToOffset(scroll.Offset.AddXY(0, min(top-margin, max(0, below+margin))))
	}
}

// holds reports whether an object is inside a scrolling area, which it is if it moves with the content.
func holds(scroll *container.Scroll, object fyne.CanvasObject) bool {
	where := fyne.CurrentApp().Driver().AbsolutePositionForObject
	at := where(object)
	rest := scroll.Content.Position()
	scroll.Content.Move(rest.AddXY(0, 1))
	defer scroll.Content.Move(rest)
	return where(object) != at
}

// wheelCover lies over a one-line text box, and passes the wheel to the area around it.
// Fyne would give it to the box, which has nothing to scroll up or down.
type wheelCover struct{ widget.BaseWidget }

func newWheelCover() *wheelCover {
	c := &wheelCover{}
	c.ExtendBaseWidget(c)
	return c
}

// CreateRenderer implements fyne.Widget.
func (*wheelCover) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(container.NewWithoutLayout())
}

// Scrolled implements fyne.Scrollable.
func (c *wheelCover) Scrolled(event *fyne.ScrollEvent) {
	for _, p := range slices.Concat(listScrolls, scrolls) {
		if scroll := p.Value(); scroll != nil && scroll.Content.Size().Height > scroll.Size().Height && holds(scroll, c) {
			scroll.Scrolled(event)
			return
		}
	}
}

// Reveal scrolls a part of a page into view, or its top if it is too tall. The
// part must stand in plain containers: Fyne cannot place one that it has yet to draw.
func Reveal(part fyne.CanvasObject) {
	const margin = 16
	for _, p := range scrolls {
		scroll := p.Value()
		if scroll == nil {
			continue
		}
		if top, found := depthOf(part, scroll.Content); found {
			least := top + part.Size().Height + margin - scroll.Size().Height
			scroll.ScrollToOffset(fyne.NewPos(0, min(max(scroll.Offset.Y, least), top-margin)))
		}
	}
}

// depthOf returns how far below the top of whole a part of it stands.
func depthOf(part, whole fyne.CanvasObject) (depth float32, found bool) {
	if c, ok := whole.(*fyne.Container); ok {
		for _, child := range c.Objects {
			if depth, found := depthOf(part, child); found {
				return depth + child.Position().Y, true
			}
		}
	}
	return 0, part == whole
}

// ScrollByKey moves the widest area on screen, if the key is one for that.
func ScrollByKey(key fyne.KeyName) {
	const line, overlap = 48, 64
	var widest *container.Scroll
	for _, p := range scrolls {
		scroll := p.Value()
		// Fyne puts an object that is not on screen at the origin, where no area is.
		if scroll == nil || fyne.CurrentApp().Driver().AbsolutePositionForObject(scroll).X <= 0 {
			continue
		}
		if widest == nil || scroll.Size().Width > widest.Size().Width {
			widest = scroll
		}
	}
	if widest == nil {
		return
	}
	page := widest.Size().Height - overlap
	all := widest.Content.Size().Height
	by := map[fyne.KeyName]float32{
		fyne.KeyDown: line, fyne.KeyUp: -line, fyne.KeyPageDown: page, fyne.KeyPageUp: -page, fyne.KeyEnd: all, fyne.KeyHome: -all,
	}[key]
	widest.ScrollToOffset(widest.Offset.AddXY(0, by))
}
