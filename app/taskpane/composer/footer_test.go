package composer

import (
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
	"github.com/stretchr/testify/assert"

	"drover/app/kit"
	"drover/app/theme"
)

func TestWhyContinueIsDisabledNeverCoversTheChips(t *testing.T) {
	test.NewTempApp(t).Settings().SetTheme(theme.Theme{})
	chips, send := kit.Flow(0), kit.NewButton("Continue", kit.Plain, nil)
	for range 4 {
		chips.Add(kit.Strut(fyne.NewSize(100, 20)))
	}
	send.SetDisabled("Wait for this attempt, or stop it")
	for width, fits := range map[float32]bool{560: false, 900: true} {
		footer{chips, send}.Layout(nil, fyne.NewSize(width, 40))
		assert.Equal(t, fits, send.Reason().Visible(), width)
	}
}
