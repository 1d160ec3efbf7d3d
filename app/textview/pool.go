package textview

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"drover/app/theme"
)

// pool hands out the same objects frame after frame.
type pool[T any] struct {
	items []*T
	used  int
}

func (p *pool[T]) next() *T {
	if p.used == len(p.items) {
		p.items = append(p.items, new(T))
	}
	p.used++
	return p.items[p.used-1]
}

// area is a rectangle in the view.
type area struct{ left, top, right, bottom float32 }

// sheet collects the objects of one frame, from the back to the front.
type sheet struct {
	objects []fyne.CanvasObject
	boxes   pool[canvas.Rectangle]
	texts   pool[canvas.Text]
	// Images are kept by icon, since changing one means a new texture.
	icons map[theme.Tinted]*pool[canvas.Raster]
}

func (s *sheet) reset() {
	s.objects = s.objects[:0]
	s.boxes.used = 0
	s.texts.used = 0
	for _, images := range s.icons {
		images.used = 0
	}
}

func (s *sheet) add(o fyne.CanvasObject, a area) {
	o.Move(fyne.NewPos(a.left, a.top))
	o.Resize(fyne.NewSize(a.right-a.left, a.bottom-a.top))
	s.objects = append(s.objects, o)
}

// box draws a rectangle. Either colour may be nil.
func (s *sheet) box(a area, fill, border color.Color, radius float32) {
	box := s.boxes.next()
	box.FillColor = fill
	box.StrokeColor = border
	box.CornerRadius = radius
	box.StrokeWidth = 0
	if border != nil {
		box.StrokeWidth = 1
	}
	s.roundLastBox(0, 0)
	s.add(box, a)
}

// roundLastBox gives the newest box one radius at its top and another at its bottom. Zero leaves it its own.
func (s *sheet) roundLastBox(top, bottom float32) {
	box := s.boxes.items[s.boxes.used-1]
	box.TopLeftCornerRadius = top
	box.TopRightCornerRadius = top
	box.BottomLeftCornerRadius = bottom
	box.BottomRightCornerRadius = bottom
}

// text draws text that stands on a baseline. Fyne keeps textures by content,
// so a reused object needs no refresh of its own.
func (s *sheet) text(text string, f font, ink color.Color, x, baseline, width float32) {
	t := s.texts.next()
	t.Text = text
	t.TextSize = f.size
	t.TextStyle = f.style
	t.Color = ink
	t.FontSource = theme.FontSource(text, f.style)
	// Between two pixels, Fyne would stretch the text's texture and blur it.
	x = round(x)
	top := baseline - ceil(f.baseline)
	s.add(t, area{x, top, x + width, top + f.height})
}

func (s *sheet) icon(named Icon, x, middle float32) {
	icon := named.Name.In(named.Color)
	images := s.icons[icon]
	if images == nil {
		images = &pool[canvas.Raster]{}
		s.icons[icon] = images
	}
	image := images.next()
	image.Generator = icon.Draw
	s.add(image, area{x, middle - iconSize/2, x + iconSize, middle + iconSize/2})
}
