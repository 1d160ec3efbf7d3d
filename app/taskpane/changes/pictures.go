package changes

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	_ "image/gif"
	_ "image/jpeg"
	_ "image/png"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	_ "golang.org/x/image/bmp"
	"golang.org/x/image/draw"
	_ "golang.org/x/image/webp"

	"drover/app/kit"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

const (
	// maxPixels is the largest picture that is decoded: a small file can claim gigabytes.
	maxPixels = 25_000_000
	// maxSide is the longest side that is kept of a picture.
	maxSide       = 1024
	pictureHeight = 280
)

// picture is one side of an image file, or why it is not shown.
type picture struct {
	image            image.Image
	caption, problem string
}

func loadPictures(ctx context.Context, c *api.Client, id task.ID, d *document) (out []picture) {
	load := func(name string, side task.Side, size int64) {
		p := picture{caption: name + " · " + bytesLabel(size)}
		content, err := c.Content(ctx, id, d.shown, side)
		if err == nil {
			err = p.decode(content)
		}
		if err != nil {
			p.problem = err.Error()
		}
		out = append(out, p)
	}
	if d.file.Kind != task.FileAdded {
		load("Before", task.SideOld, d.diff.OldSize)
	}
	if d.file.Kind != task.FileDeleted {
		load("After", task.SideNew, d.diff.Size)
	}
	return out
}

var errNoPicture = errors.New("This file is damaged, or in a format that cannot be drawn here.")

func (p *picture) decode(content []byte) error {
	config, _, err := image.DecodeConfig(bytes.NewReader(content))
	if err != nil || config.Width <= 0 || config.Height <= 0 {
		return errNoPicture
	}
	p.caption += fmt.Sprintf(" · %d × %d", config.Width, config.Height)
	if config.Width > maxPixels/config.Height {
		return fmt.Errorf("A picture of over %d megapixels is not drawn.", maxPixels/1_000_000)
	}
	whole, _, err := image.Decode(bytes.NewReader(content))
	if err != nil {
		return errNoPicture
	}
	scale := min(1, maxSide/float64(max(config.Width, config.Height)))
	// Fyne would convert any other kind of image on the UI goroutine.
	shrunk := image.NewRGBA(image.Rect(0, 0, max(1, int(scale*float64(config.Width))), max(1, int(scale*float64(config.Height)))))
	draw.BiLinear.Scale(shrunk, shrunk.Rect, whole, whole.Bounds(), draw.Src, nil)
	p.image = shrunk
	return nil
}

// gallery shows pictures next to each other, and is kept until they change.
type gallery struct {
	pictures []picture
	object   fyne.CanvasObject
}

func (g *gallery) of(pictures []picture) fyne.CanvasObject {
	if slices.Equal(pictures, g.pictures) {
		return g.object
	}
	row := container.NewGridWithColumns(len(pictures))
	for _, p := range pictures {
		var content fyne.CanvasObject = kit.NewParagraph(p.problem, kit.Secondary)
		if p.image != nil {
			content = container.New(unstretched{p.image.Bounds().Size()}, &canvas.Image{Image: p.image, ScaleMode: canvas.ImageScaleFastest})
		}
		frame := kit.Stack(kit.NewBox(theme.Raised, theme.Line, theme.CardRadius), kit.Strut(fyne.NewSize(0, pictureHeight)), kit.Pad(content, 12, 12, 12, 12))
		row.Add(kit.Pad(kit.Column(8, kit.NewLabel(p.caption, kit.Secondary), frame), 0, 8, 0, 0))
	}
	g.pictures = pictures
	g.object = row
	return row
}

// unstretched centres a picture, and shrinks it to fit but never enlarges it.
type unstretched struct{ pixels image.Point }

func (unstretched) MinSize([]fyne.CanvasObject) fyne.Size { return fyne.Size{} }

func (u unstretched) Layout(objects []fyne.CanvasObject, room fyne.Size) {
	width := float32(u.pixels.X)
	height := float32(u.pixels.Y)
	scale := min(1, room.Width/width, room.Height/height)
	kit.Place(objects[0], (room.Width-scale*width)/2, (room.Height-scale*height)/2, scale*width, scale*height)
}
