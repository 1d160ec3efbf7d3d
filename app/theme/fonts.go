package theme

import (
	"strings"

	"fyne.io/fyne/v2"
	stock "fyne.io/fyne/v2/theme"

	"drover/assets"
)

// typeface is one font, whole and cut down to plain characters.
type typeface struct{ whole, plain fyne.Resource }

func newTypeface(file string, whole, plain []byte) typeface {
	return typeface{fyne.NewStaticResource(file, whole), fyne.NewStaticResource("plain-"+file, plain)}
}

var (
	regular  = newTypeface("Inter-Regular.otf", assets.FontRegular, assets.PlainRegular)
	semiBold = newTypeface("Inter-SemiBold.otf", assets.FontSemiBold, assets.PlainSemiBold)
	italic   = newTypeface("Inter-Italic.otf", assets.FontItalic, assets.PlainItalic)
	mono     = newTypeface("JetBrainsMono-Regular.ttf", assets.FontMono, assets.PlainMono)
)

func typefaceOf(style fyne.TextStyle) typeface {
	switch {
	case style.Monospace:
		return mono
	case style.Bold:
		return semiBold
	case style.Italic:
		return italic
	default:
		return regular
	}
}

// Font implements fyne.Theme.
func (Theme) Font(style fyne.TextStyle) fyne.Resource {
	if style.Symbol {
		return stock.DefaultTheme().Font(style)
	}
	return typefaceOf(style).whole
}

func isPlain(r rune) bool {
	const softHyphen = 0xad
	return ' ' <= r && r <= '~' || 0xa0 <= r && r <= 0xff && r != softHyphen || strings.ContainsRune("–—‘’“”•…←↑→↓−", r)
}

// FontSource returns the cut-down font if it can draw all of text, and else nil,
// for the theme's. With each of the theme's, Fyne loads 9 MB of emoji and
// fallbacks, and it reads a font's layout tables anew for every line.
func FontSource(text string, style fyne.TextStyle) fyne.Resource {
	for _, r := range text {
		if !isPlain(r) {
			return nil
		}
	}
	return typefaceOf(style).plain
}

// Measure returns the size and baseline of one line of text, drawn from [FontSource].
func Measure(text string, size float32, style fyne.TextStyle) (_ fyne.Size, baseline float32) {
	return fyne.CurrentApp().Driver().RenderedTextSize(text, size, style, FontSource(text, style))
}

// LoadFonts reads the fonts that every launch needs. It may run off the UI
// thread, but only while that thread measures and draws no text.
func LoadFonts() {
	fyne.MeasureText(" ", UsualTextSize, fyne.TextStyle{})
	Measure(" ", UsualTextSize, fyne.TextStyle{})
	Measure(" ", UsualTextSize, fyne.TextStyle{Bold: true})
}
