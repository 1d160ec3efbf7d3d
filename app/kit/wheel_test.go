package kit

import (
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
	"github.com/stretchr/testify/assert"
)

func TestTheWheelScrollsAPageFromOverAField(t *testing.T) {
	test.NewTempApp(t)
	page := Scroll(Column(0, NewField("Name"), Strut(fyne.NewSize(0, 1000))))
	window := test.NewTempWindow(t, page)
	window.Resize(fyne.NewSize(300, 200))
	test.Scroll(window.Canvas(), fyne.NewPos(100, 16), 0, -40)
	assert.InDelta(t, 40, page.Offset.Y, 0)
}
