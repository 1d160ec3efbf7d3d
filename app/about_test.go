package app

import (
	"testing"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/assert"

	"drover/convoy/api"
)

func TestAboutNamesTheVersionAndTheDataFolder(t *testing.T) {
	b := newBench(t)
	b.command("Command palette")
	b.Type("about")
	b.Press(fyne.KeyReturn)
	for _, want := range []string{"Version " + api.Version + " ·", "MIT licence", "THIRD-PARTY-NOTICES.txt"} {
		assert.Contains(t, b.Text(), want)
	}
	b.Tap("Copy details")
	assert.Contains(t, fyne.CurrentApp().Clipboard().Content(), "Data folder: "+string(b.world.Data))
	b.Tap("Close")
	assert.Nil(t, b.window.Canvas().Overlays().Top())
}
