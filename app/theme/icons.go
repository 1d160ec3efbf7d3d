package theme

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"sync"

	"fyne.io/fyne/v2"
	"github.com/fyne-io/oksvg"
	"github.com/srwiley/rasterx"

	"drover/assets"
)

// Icon names a drawing in assets/icons.
type Icon string

// The icons.
const (
	IconAgents    Icon = "agents"
	IconAlert     Icon = "alert"
	IconBox       Icon = "box"
	IconBoxTicked Icon = "box-ticked"
	IconCheck     Icon = "check"
	IconCircle    Icon = "circle"
	IconClock     Icon = "clock"
	IconComment   Icon = "comment"
	IconConvoy    Icon = "convoy"
	IconCross     Icon = "cross"
	IconDigest    Icon = "digest"
	IconDown      Icon = "down"
	IconFile      Icon = "file"
	IconFlag      Icon = "flag"
	IconFolder    Icon = "folder"
	IconInfo      Icon = "info"
	IconMerge     Icon = "merge"
	IconMinus     Icon = "minus"
	IconMore      Icon = "more"
	IconPencil    Icon = "pencil"
	IconPlug      Icon = "plug"
	IconPlus      Icon = "plus"
	IconQuestion  Icon = "question"
	IconRight     Icon = "right"
	IconSettings  Icon = "settings"
	IconShield    Icon = "shield"
	IconStop      Icon = "stop"
	IconTasks     Icon = "tasks"
	IconTrash     Icon = "trash"
	IconUp        Icon = "up"
	IconUsage     Icon = "usage"
	IconWorking   Icon = "working"
)

// Tinted is an icon in one colour.
type Tinted struct {
	icon Icon
	ink  color.NRGBA
}

// In returns the icon in a colour of the running app's theme.
func (i Icon) In(name fyne.ThemeColorName) Tinted {
	return Tinted{i, color.NRGBAModel.Convert(Color(name)).(color.NRGBA)}
}

type sizedIcon struct {
	Tinted
	width, height int
}

var drawnIcons sync.Map // sizedIcon → image.Image

// Draw is the generator of a canvas.Raster. A canvas.Image would parse and draw the
// SVG for every widget, seen or not, and keep its strokes thin on a dense screen.
func (t Tinted) Draw(width, height int) image.Image {
	key := sizedIcon{t, width, height}
	if known, ok := drawnIcons.Load(key); ok {
		return known.(image.Image)
	}
	svg, err := assets.Icons.ReadFile("icons/" + string(t.icon) + ".svg")
	if err != nil {
		panic(err)
	}
	drawing, err := oksvg.ReadReplacingCurrentColor(bytes.NewReader(svg), fmt.Sprintf("#%02x%02x%02x", t.ink.R, t.ink.G, t.ink.B))
	if err != nil {
		panic(err)
	}
	drawing.SetTarget(0, 0, float64(width), float64(height))
	for i := range drawing.SVGPaths {
		drawing.SVGPaths[i].LineWidth *= float64(width) / drawing.ViewBox.W
	}
	picture := image.NewRGBA(image.Rect(0, 0, width, height))
	drawing.Draw(rasterx.NewDasher(width, height, rasterx.NewScannerGV(width, height, picture, picture.Bounds())), 1)
	drawnIcons.Store(key, picture)
	return picture
}
