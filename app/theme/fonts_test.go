package theme

import (
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/image/font/sfnt"
)

func TestPlainFontsStandInForTheWholeOnes(t *testing.T) {
	test.NewTempApp(t).Settings().SetTheme(Theme{})
	for _, style := range []fyne.TextStyle{{}, {Bold: true}, {Italic: true}, {Monospace: true}} {
		font, err := sfnt.Parse(typefaceOf(style).plain.Content())
		require.NoError(t, err)
		for r := range rune(0x3000) {
			glyph, err := font.GlyphIndex(nil, r)
			require.NoError(t, err)
			assert.Equal(t, isPlain(r), glyph != 0, "%U in %+v", r, style)
		}
		const kerned = "AVATAR. To “Yvette”, café → 12%…"
		require.NotNil(t, FontSource(kerned, style))
		plain, _ := Measure(kerned, UsualTextSize, style)
		assert.Equal(t, fyne.MeasureText(kerned, UsualTextSize, style), plain)
	}
	for _, text := range []string{"設計", "done 🎉", "e\u0301", "Łódź"} {
		assert.Nil(t, FontSource(text, fyne.TextStyle{}), text)
	}
}
