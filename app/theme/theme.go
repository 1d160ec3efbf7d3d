// Package theme holds every colour, size, font and icon of the window.
package theme

import (
	"fyne.io/fyne/v2"
	stock "fyne.io/fyne/v2/theme"
)

// Appearance chooses between the light and the dark colours.
type Appearance string

// The appearances.
const (
	System Appearance = ""
	Light  Appearance = "light"
	Dark   Appearance = "dark"
)

func (a Appearance) variant(system fyne.ThemeVariant) fyne.ThemeVariant {
	switch a {
	case Light:
		return stock.VariantLight
	case Dark:
		return stock.VariantDark
	default:
		return system
	}
}

// Theme is Drover's fyne.Theme. The zero value follows the system, at the usual text size.
type Theme struct {
	Appearance Appearance `json:"appearance,omitempty"`
	// TextSize is the size of body text, from MinTextSize to MaxTextSize; 0 means UsualTextSize.
	TextSize float32 `json:"text_size,omitempty"`
}

// The range of body text sizes.
const (
	MinTextSize   = 12
	UsualTextSize = 13
	MaxTextSize   = 17
)

// Sizes that follow the text-size setting.
const (
	SizeText      fyne.ThemeSizeName = stock.SizeNameText
	SizeSecondary fyne.ThemeSizeName = stock.SizeNameCaptionText
	SizeTitle     fyne.ThemeSizeName = stock.SizeNameHeadingText
	SizeSubtitle  fyne.ThemeSizeName = stock.SizeNameSubHeadingText
	// SizeHeading is for the small headings of a list.
	SizeHeading fyne.ThemeSizeName = "listHeading"
	SizeCode    fyne.ThemeSizeName = "code"
	// SizeRow is the height of a row of code or prose.
	SizeRow fyne.ThemeSizeName = "row"
	// SizeControl is the height of a button or a field.
	SizeControl fyne.ThemeSizeName = "control"
	SizeIcon    fyne.ThemeSizeName = stock.SizeNameInlineIcon
)

// Corner radii.
const (
	ControlRadius = 6
	CardRadius    = 8
)

var scaled = map[fyne.ThemeSizeName]float32{
	SizeText: UsualTextSize, SizeSecondary: 12, SizeTitle: 18, SizeSubtitle: 14, SizeHeading: 11,
	SizeCode: 12, SizeRow: 20, SizeControl: 32, SizeIcon: 16,
}

var fixed = map[fyne.ThemeSizeName]float32{
	stock.SizeNameInnerPadding: 8, stock.SizeNamePadding: 4, stock.SizeNameLineSpacing: 4,
	stock.SizeNameInputBorder: 1, stock.SizeNameInputRadius: ControlRadius, stock.SizeNameSelectionRadius: ControlRadius,
	stock.SizeNameScrollBar: 10, stock.SizeNameScrollBarSmall: 4, stock.SizeNameScrollBarRadius: 4,
}

// Size implements fyne.Theme.
func (t Theme) Size(name fyne.ThemeSizeName) float32 {
	if size, ok := scaled[name]; ok {
		if t.TextSize == 0 {
			return size
		}
		return whole(size * min(max(t.TextSize, MinTextSize), MaxTextSize) / UsualTextSize)
	}
	if size, ok := fixed[name]; ok {
		return size
	}
	return stock.DefaultTheme().Size(name)
}

func whole(length float32) float32 { return float32(int(length + 0.5)) }

// Size returns a size of the running app's theme.
func Size(name fyne.ThemeSizeName) float32 { return stock.Size(name) }

// Scale returns a length that was chosen for the usual text size, at the current one.
func Scale(length float32) float32 { return whole(length * Size(SizeText) / UsualTextSize) }

// Icon implements fyne.Theme.
func (Theme) Icon(name fyne.ThemeIconName) fyne.Resource { return stock.DefaultTheme().Icon(name) }
