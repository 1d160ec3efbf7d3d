//go:build desktop && linux

// Package desktop works the real window on a virtual display, with a real
// pointer and keyboard. It judges by the pixels, the API and Git.
package desktop

import (
	"image"
	"image/color"
	"testing"

	"fyne.io/fyne/v2"

	"drover/app/theme"
	"drover/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// The display is as big as a new window.
const width, height = 1280, 840

// display is a world with an X server of its own.
type display struct {
	*harness.World
	program string
}

func newDisplay(t *testing.T) *display {
	// Before the world, whose patience a first build could outlast.
	program := harness.Desktop(t, "drover/cmd/drover-desktop")
	d := &display{World: harness.NewUser(t), program: program}
	d.Display(width, height)
	return d
}

func (d *display) screen() harness.Screen {
	return harness.Screen{World: d.World, Width: width, Height: height}
}

func (d *display) run(program string, args ...string) string { return d.Run(program, args...) }

func (d *display) click(at image.Point) { d.screen().Click(at) }
func (d *display) press(keys string)    { d.run("xdotool", "key", keys) }
func (d *display) write(text string)    { d.run("xdotool", "type", "--", text) }

func (d *display) until(what string, met func() bool) {
	d.T.Helper()
	d.screen().Until(what, met)
}

func dark(name fyne.ThemeColorName) color.Color {
	return theme.Theme{Appearance: theme.Dark}.Color(name, 0)
}

func (d *display) find(name fyne.ThemeColorName) image.Rectangle { return d.screen().Find(dark(name)) }

func (d *display) await(what string, name fyne.ThemeColorName) image.Rectangle {
	d.T.Helper()
	return d.screen().AwaitBlock(what, dark(name))
}

// primary waits for the screen's one primary button. label is only for the failure's message.
func (d *display) primary(label string) image.Rectangle {
	d.T.Helper()
	return d.await(label, theme.Accent)
}

func (d *display) awaitNoPrimary() {
	d.T.Helper()
	d.until("the primary button goes", func() bool { return d.find(theme.Accent).Empty() })
}

func middle(r image.Rectangle) image.Point { return r.Min.Add(r.Max).Div(2) }
