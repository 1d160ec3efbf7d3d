// Package about is the box that says which Drover this is, under what licence,
// and where it keeps its data.
package about

import (
	"cmp"
	"runtime"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/theme"
	"drover/assets"
	"drover/convoy/api"
)

// Show opens the box.
func Show(c fyne.Canvas, s *session.Session) {
	icon := canvas.NewImageFromResource(fyne.NewStaticResource("drover.png", assets.WindowIcon))
	icon.SetMinSize(fyne.NewSquareSize(theme.Scale(64)))
	version := "Version " + api.Version + " · " + runtime.GOOS + "/" + runtime.GOARCH
	// It is most wanted when the engine cannot start. The window would not have opened had this failed.
	usual, _ := api.DefaultHome()
	folder := cmp.Or(s.Status().Home, string(usual))

	copyDetails := kit.NewButton("Copy details", kit.Plain, nil)
	copyDetails.OnTapped = func() {
		fyne.CurrentApp().Clipboard().SetContent("Drover\n" + version + "\nData folder: " + folder + "\n")
		copyDetails.SetText("Copied")
	}
	dismiss := kit.NewButton("Close", kit.Primary, nil)
	dismiss.OnTapped = kit.ShowPanel(c, kit.Column(16,
		kit.Row(16, icon, kit.Grow(kit.Column(2,
			kit.NewLabel("Drover", kit.Title),
			kit.NewLabel("Runs your coding agents, many tasks at once.", kit.Body),
			kit.NewLabel(version, kit.Secondary)))),
		kit.NewLine(),
		fact("Data folder", folder),
		fact("Licence", "Drover is free software under the MIT licence. The notices of the software and fonts that it includes are installed with it, as THIRD-PARTY-NOTICES.txt."),
		kit.Row(8, kit.Grow(), copyDetails, dismiss))).Close
	c.Focus(dismiss)
}

func fact(name, text string) fyne.CanvasObject {
	return kit.Column(2, kit.NewLabel(name, kit.Heading), kit.NewParagraph(text, kit.Body))
}
