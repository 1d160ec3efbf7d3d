package kit

import (
	"testing"

	"fyne.io/fyne/v2/test"
	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"drover/app/theme"
)

func TestFittingFindsTheLongestStartThatFits(t *testing.T) {
	test.NewTempApp(t).Settings().SetTheme(theme.Theme{})
	rapid.Check(t, func(t *rapid.T) {
		runes := rapid.SliceOfN(rapid.SampledFrom([]rune("iiiW mŁ.")), 0, 80).Draw(t, "text")
		suffix, width := rapid.SampledFrom([]string{"", "…"}).Draw(t, "suffix"), rapid.Float32Range(0, 400).Draw(t, "width")
		n := Body.fitting(runes, suffix, width)
		if n > 0 {
			assert.LessOrEqual(t, Body.Measure(string(runes[:n])+suffix).Width, width)
		}
		if n < len(runes) {
			assert.Greater(t, Body.Measure(string(runes[:n+1])+suffix).Width, width)
		}
	})
}
