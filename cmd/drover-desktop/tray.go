package main

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"strconv"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"github.com/fyne-io/oksvg"
	"github.com/srwiley/rasterx"
	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"drover/assets"
)

// showTray implements [app.Desktop.ShowTray]. Fyne needs the first call before it runs.
func showTray(a fyne.App) func(*fyne.Menu, int) {
	tray, ok := a.(desktop.App)
	// One menu throughout, because Fyne shows the first that it was given again once the tray is up.
	shown := -1
	only := &fyne.Menu{}
	return func(menu *fyne.Menu, badge int) {
		if !ok {
			return
		}
		*only = *menu
		tray.SetSystemTrayMenu(only)
		if badge == shown {
			return
		}
		if icon, err := trayIcon(badge); err == nil {
			shown = badge
			tray.SetSystemTrayIcon(fyne.NewStaticResource("tray.png", icon))
		}
	}
}

// trayIcon returns Drover's icon as a PNG, with a count on it unless that is 0.
func trayIcon(count int) ([]byte, error) {
	const side, radius = 64, 22
	icon, err := oksvg.ReadIconStream(bytes.NewReader(assets.AppIcon))
	if err != nil {
		return nil, err
	}
	// At its own size first, because the library does not scale the width of a stroke.
	own := int(icon.ViewBox.W)
	large := image.NewRGBA(image.Rect(0, 0, own, own))
	picture := image.NewRGBA(image.Rect(0, 0, side, side))
	icon.Draw(rasterx.NewDasher(own, own, rasterx.NewScannerGV(own, own, large, large.Bounds())), 1)
	draw.BiLinear.Scale(picture, picture.Bounds(), large, large.Bounds(), draw.Src, nil)
	if count > 0 {
		disc := rasterx.NewFiller(side, side, rasterx.NewScannerGV(side, side, picture, picture.Bounds()))
		disc.SetColor(color.RGBA{0xB8, 0x26, 0x1D, 0xFF})
		rasterx.AddCircle(side-radius, side-radius, radius, disc)
		disc.Draw()
		if err := writeCount(picture, count, fixed.P(side-radius, side-radius)); err != nil {
			return nil, err
		}
	}
	var file bytes.Buffer
	err = png.Encode(&file, picture)
	return file.Bytes(), err
}

func writeCount(picture *image.RGBA, count int, middle fixed.Point26_6) error {
	text := strconv.Itoa(count)
	if count > 99 {
		text = "99+"
	}
	typeface, err := opentype.Parse(assets.FontSemiBold)
	if err != nil {
		return err
	}
	face, err := opentype.NewFace(typeface, &opentype.FaceOptions{Size: float64(44 - 8*len(text)), DPI: 72})
	if err != nil {
		return err
	}
	bounds, _ := font.BoundString(face, text)
	pen := font.Drawer{Dst: picture, Src: image.White, Face: face, Dot: middle.Sub(bounds.Min.Add(bounds.Max).Div(fixed.I(2)))}
	pen.DrawString(text)
	return nil
}
