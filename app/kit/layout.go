package kit

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"

	"drover/app/theme"
)

// Stack lays objects over each other.
func Stack(objects ...fyne.CanvasObject) *fyne.Container { return container.NewStack(objects...) }

// Pad puts space around an object.
func Pad(object fyne.CanvasObject, top, right, bottom, left float32) *fyne.Container {
	return container.New(padded{top, right, bottom, left}, object)
}

// padded takes no space while its object is hidden.
type padded struct{ top, right, bottom, left float32 }

func (p padded) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	Place(objects[0], p.left, p.top, size.Width-p.left-p.right, size.Height-p.top-p.bottom)
}

func (p padded) MinSize(objects []fyne.CanvasObject) fyne.Size {
	if !objects[0].Visible() {
		return fyne.Size{}
	}
	return objects[0].MinSize().AddWidthHeight(p.left+p.right, p.top+p.bottom)
}

// Grow marks objects that share the spare length of a [Row] or [Column]. With
// none it is a spacer.
func Grow(objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(growing{container.NewStack().Layout}, objects...)
}

type stacked = fyne.Layout

type growing struct{ stacked }

func grows(object fyne.CanvasObject) bool {
	c, ok := object.(*fyne.Container)
	if ok {
		_, ok = c.Layout.(growing)
	}
	return ok
}

// Row lays objects from left to right, centred in its height. A [Label] from
// [NewLabel] and a [Paragraph] grow without being marked.
func Row(gap float32, objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(row{gap}, objects...)
}

type row struct{ gap float32 }

func growsInRow(object fyne.CanvasObject) bool {
	switch o := object.(type) {
	case *Label:
		return o.MaxWidth == 0
	case *Paragraph:
		return true
	}
	return grows(object)
}

func visible(objects []fyne.CanvasObject) []fyne.CanvasObject {
	shown := make([]fyne.CanvasObject, 0, len(objects))
	for _, object := range objects {
		if object.Visible() {
			shown = append(shown, object)
		}
	}
	return shown
}

// unplaced is true of a container that has yet to be shown. Laying it out would measure its text for nothing.
func unplaced(size fyne.Size) bool { return size.IsZero() }

// heightAt returns an object's height at a width; wrapped text learns its width by being resized.
func heightAt(object fyne.CanvasObject, width float32) float32 {
	object.Resize(fyne.NewSize(width, object.Size().Height))
	return object.MinSize().Height
}

// share returns the part of spare that each growing object gets.
func share(objects []fyne.CanvasObject, spare float32, grows func(fyne.CanvasObject) bool) float32 {
	var count float32
	for _, object := range objects {
		if grows(object) {
			count++
		}
	}
	return max(0, spare) / max(1, count)
}

func (r row) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	if unplaced(size) {
		return
	}
	objects = visible(objects)
	extra := share(objects, size.Width-r.MinSize(objects).Width, growsInRow)
	var x float32
	for _, object := range objects {
		width := object.MinSize().Width
		if growsInRow(object) {
			width += extra
		}
		height := heightAt(object, width)
		if _, line := object.(*Box); line {
			height = size.Height
		}
		Place(object, x, max(0, size.Height-height)/2, width, height)
		x += width + r.gap
	}
}

func (r row) MinSize(objects []fyne.CanvasObject) (size fyne.Size) {
	for i, object := range visible(objects) {
		least := object.MinSize()
		size = fyne.NewSize(size.Width+least.Width+r.gap*float32(min(i, 1)), max(size.Height, least.Height))
	}
	return size
}

// Column lays objects from top to bottom, each at its full width.
func Column(gap float32, objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(column{gap}, objects...)
}

type column struct{ gap float32 }

func (c column) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	if unplaced(size) {
		return
	}
	objects = visible(objects)
	heights := make([]float32, len(objects))
	spare := size.Height + c.gap
	for i, object := range objects {
		heights[i] = heightAt(object, size.Width)
		spare -= heights[i] + c.gap
	}
	extra := share(objects, spare, grows)
	var y float32
	for i, object := range objects {
		if grows(object) {
			heights[i] += extra
		}
		Place(object, 0, y, size.Width, heights[i])
		y += heights[i] + c.gap
	}
}

func (c column) MinSize(objects []fyne.CanvasObject) (size fyne.Size) {
	for i, object := range visible(objects) {
		least := object.MinSize()
		size = fyne.NewSize(max(size.Width, least.Width), size.Height+least.Height+c.gap*float32(min(i, 1)))
	}
	return size
}

// Flow lays objects from left to right, and starts a new line when one is full.
func Flow(gap float32, objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(&flow{gap: gap}, objects...)
}

type flow struct{ gap, width float32 }

func (f *flow) walk(objects []fyne.CanvasObject, each func(fyne.CanvasObject, fyne.Position, fyne.Size)) {
	var at fyne.Position
	var tallest float32
	for _, object := range visible(objects) {
		size := object.MinSize()
		if at.X > 0 && f.width > 0 && at.X+size.Width > f.width {
			at = fyne.NewPos(0, at.Y+tallest+f.gap)
			tallest = 0
		}
		each(object, at, size)
		at.X = at.X + size.Width + f.gap
		tallest = max(tallest, size.Height)
	}
}

func (f *flow) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	f.width = size.Width
	f.walk(objects, func(object fyne.CanvasObject, at fyne.Position, size fyne.Size) {
		Place(object, at.X, at.Y, size.Width, size.Height)
	})
}

func (f *flow) MinSize(objects []fyne.CanvasObject) (least fyne.Size) {
	f.walk(objects, func(_ fyne.CanvasObject, at fyne.Position, size fyne.Size) {
		least = least.Max(size.AddWidthHeight(0, at.Y))
	})
	return least
}

// FlushRight puts a label at the right of whatever width a [Row] has left over.
func FlushRight(label *Label) *fyne.Container { return Grow(container.New(flushRight{label}, label)) }

type flushRight struct{ label *Label }

func (f flushRight) MinSize([]fyne.CanvasObject) fyne.Size { return f.label.MinSize() }

func (f flushRight) Layout(_ []fyne.CanvasObject, size fyne.Size) {
	width := min(f.label.Style.Measure(f.label.Text).Width, size.Width)
	Place(f.label, size.Width-width, 0, width, size.Height)
}

// Strut is an empty object that holds its container open to a size.
func Strut(size fyne.Size) fyne.CanvasObject {
	strut := canvas.NewRectangle(color.Transparent)
	strut.SetMinSize(size)
	return strut
}

// Width gives an object a fixed width, which follows the text size.
func Width(width float32, object fyne.CanvasObject) *fyne.Container {
	return container.New(bounded{least: width, most: width}, object)
}

// Centered keeps an object in the middle, no wider than most.
func Centered(most float32, object fyne.CanvasObject) *fyne.Container {
	return container.New(bounded{most: most}, object)
}

type bounded struct{ least, most float32 }

func (b bounded) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	width := min(size.Width, theme.Scale(b.most))
	Place(objects[0], (size.Width-width)/2, 0, width, size.Height)
}

func (b bounded) MinSize(objects []fyne.CanvasObject) fyne.Size {
	return fyne.NewSize(theme.Scale(b.least), objects[0].MinSize().Height)
}
