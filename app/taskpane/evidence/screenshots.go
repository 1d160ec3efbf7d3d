package evidence

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/png"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"golang.org/x/image/draw"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/taskpane/tab"
	"drover/app/textview"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// The most that is kept of a screenshot, in pixels, as a preview and enlarged.
var (
	previewSize  = image.Pt(400, 250)
	enlargedSize = image.Pt(1024, 4000)
)

// screenshots loads the pictures of a task's evidence, one at a time and newest first.
type screenshots struct {
	session *session.Session
	records *tab.Records[task.Evidence]
	changed func()

	id      task.ID
	loaded  map[int]screenshot
	loading session.Latest
	// enlarged is the number of the one picture that is shown large, or 0.
	enlarged int
}

type screenshot struct {
	object  fyne.CanvasObject
	large   bool
	problem error
}

func (s *screenshots) load() {
	if s.id != s.records.Task {
		s.loading.Cancel()
		s.id = s.records.Task
		s.loaded = map[int]screenshot{}
		s.enlarged = 0
	}
	for _, r := range slices.Backward(s.records.List) {
		id := s.id
		large := r.Number == s.enlarged
		if have, done := s.loaded[r.Number]; r.Page == nil || !r.Page.Picture || done && have.large == large || s.loading.Busy() {
			continue
		}
		session.Call(s.session, &s.loading, func(ctx context.Context, c *api.Client) (image.Image, error) {
			return fetchScreenshot(ctx, c, id, r.Number, large)
		}, func(picture image.Image, err error) {
			shot := screenshot{large: large, problem: err}
			if err == nil {
				shot.object = framed(picture)
			}
			s.loaded[r.Number] = shot
			s.changed()
		})
	}
}

func fetchScreenshot(ctx context.Context, c *api.Client, id task.ID, number int, large bool) (image.Image, error) {
	var data bytes.Buffer
	if err := c.Picture(ctx, &data, id, number); err != nil {
		return nil, err
	}
	whole, err := png.Decode(&data)
	if err != nil {
		return nil, err
	}
	size := whole.Bounds().Size()
	most := previewSize
	if large {
		most = enlargedSize
	}
	scale := min(1, float64(most.X)/float64(size.X), float64(most.Y)/float64(size.Y))
	small := image.NewRGBA(image.Rect(0, 0, max(1, int(scale*float64(size.X))), max(1, int(scale*float64(size.Y)))))
	draw.BiLinear.Scale(small, small.Rect, whole, whole.Bounds(), draw.Src, nil)
	return small, nil
}

// row returns a picture's row, and the button that changes its size.
func (s *screenshots) row(number int, like textview.Row) (textview.Row, textview.Button) {
	shot := s.loaded[number]
	button := textview.Button{Text: "Enlarge", Icon: textview.Icon{Color: theme.Accent}}
	next := number
	if shot.large {
		button.Text = "Shrink"
		next = 0
	}
	button.Do = func() {
		s.enlarged = next
		s.load()
	}
	// The text also tells the view that the row has changed.
	text := "Loading the picture…"
	switch {
	case shot.problem != nil:
		text = "The picture cannot be shown. " + shot.problem.Error()
	case shot.object != nil && shot.large:
		text = fmt.Sprint("Picture ", number, ", enlarged")
	case shot.object != nil:
		text = fmt.Sprint("Picture ", number)
	}
	like.Above = 6
	like.Object = shot.object
	like.Spans = []textview.Span{{Text: text, Style: tab.Secondary}}
	return like, button
}

// framed draws a picture inside a line, no wider than its row and never stretched.
func framed(picture image.Image) fyne.CanvasObject {
	l := &pictureLayout{pixels: fyne.NewSize(float32(picture.Bounds().Dx()), float32(picture.Bounds().Dy()))}
	l.frame = container.New(l, kit.NewBox(theme.Line, theme.Clear, 0), &canvas.Image{Image: picture, ScaleMode: canvas.ImageScaleFastest})
	return l.frame
}

type pictureLayout struct {
	pixels fyne.Size
	frame  *fyne.Container
}

func (l *pictureLayout) fitted(room float32) fyne.Size {
	width := max(0, min(l.pixels.Width, room-2))
	return fyne.NewSize(width, width*l.pixels.Height/l.pixels.Width)
}

func (l *pictureLayout) MinSize([]fyne.CanvasObject) fyne.Size {
	if l.frame == nil {
		return fyne.Size{}
	}
	return fyne.NewSize(0, l.fitted(l.frame.Size().Width).Height+2)
}

func (l *pictureLayout) Layout(objects []fyne.CanvasObject, room fyne.Size) {
	size := l.fitted(room.Width)
	kit.Place(objects[0], 0, 0, size.Width+2, size.Height+2)
	kit.Place(objects[1], 1, 1, size.Width, size.Height)
}
