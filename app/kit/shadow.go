package kit

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"

	"drover/app/theme"
)

// newShadow returns what lifts a card of its own size off the cards under it:
// faint layers, each a little larger than the last.
func newShadow() *fyne.Container {
	const layers = 4
	shade := color.NRGBAModel.Convert(theme.Color(theme.Scrim)).(color.NRGBA)
	shade.A /= 3 * layers
	shadow := container.New(spreading{})
	for range layers {
		shadow.Add(canvas.NewRectangle(shade))
	}
	return shadow
}

type spreading struct{}

func (spreading) MinSize([]fyne.CanvasObject) fyne.Size { return fyne.Size{} }

func (spreading) Layout(layers []fyne.CanvasObject, size fyne.Size) {
	for i, layer := range layers {
		spread := float32(2*i + 1)
		layer.(*canvas.Rectangle).CornerRadius = theme.CardRadius + spread
		Place(layer, -spread, -spread/2, size.Width+2*spread, size.Height+2*spread)
	}
}
