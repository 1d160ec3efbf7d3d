package kit

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"drover/app/theme"
	"drover/convoy/task"
)

// Style is how text looks.
type Style struct {
	Size  fyne.ThemeSizeName
	Color fyne.ThemeColorName
	Font  fyne.TextStyle
}

// The styles.
var (
	Body      = Style{Size: theme.SizeText, Color: theme.Text}
	Strong    = Body.Bold()
	Secondary = Style{Size: theme.SizeSecondary, Color: theme.Dim}
	Title     = Style{Size: theme.SizeTitle, Color: theme.Text}.Bold()
	Subtitle  = Style{Size: theme.SizeSubtitle, Color: theme.Text}.Bold()
	Heading   = Style{Size: theme.SizeHeading, Color: theme.Dim}.Bold()
)

// In returns the style in another colour.
func (s Style) In(color fyne.ThemeColorName) Style {
	s.Color = color
	return s
}

// Bold returns the style in semibold.
func (s Style) Bold() Style {
	s.Font.Bold = true
	return s
}

// Measure returns the size of one line of text.
func (s Style) Measure(text string) fyne.Size {
	size, _ := theme.Measure(text, theme.Size(s.Size), s.Font)
	return size
}

// Dress makes t show text in the style.
func (s Style) Dress(t *canvas.Text, text string) {
	t.Text = text
	t.Color = theme.Color(s.Color)
	t.TextSize = theme.Size(s.Size)
	t.TextStyle = s.Font
	t.FontSource = theme.FontSource(text, s.Font)
}

// fitting returns how many of runes fit in width with suffix after them. Measuring
// is slow, so each guess goes by the widths seen so far, and three usually do.
func (s Style) fitting(runes []rune, suffix string, width float32) int {
	fits := 0
	fitsWidth := s.Measure(suffix).Width
	over := len(runes)
	overWidth := s.Measure(string(runes) + suffix).Width
	if overWidth <= width {
		return over
	}
	for over-fits > 1 && fitsWidth <= width {
		guess := fits + int(float32(over-fits)*(width-fitsWidth)/(overWidth-fitsWidth))
		guess = min(max(guess, fits+1), over-1)
		if measured := s.Measure(string(runes[:guess]) + suffix).Width; measured <= width {
			fits = guess
			fitsWidth = measured
		} else {
			over = guess
			overWidth = measured
		}
	}
	return fits
}

// Ellipsise returns as much of the start of a short text as fits in width.
func (s Style) Ellipsise(text string, width float32) string {
	if width <= 0 {
		return ""
	}
	if s.Measure(text).Width <= width+0.5 {
		return text
	}
	runes := []rune(text)
	return strings.TrimRight(string(runes[:s.fitting(runes, "…", width)]), " ·") + "…"
}

// maxLine is more characters than a line can show. Fyne takes seconds to measure a huge string.
const maxLine = 300

// wordWidth is the most width that a word, or the text of a button, asks for.
const wordWidth = 260

// Label is one line of text that ends in an ellipsis when it does not fit.
type Label struct {
	drawnWidget
	Text  string
	Style Style
	// MaxWidth is the most width that the label asks for. At 0 it asks for none.
	MaxWidth float32

	measured measuredLine
}

// measuredLine is a label's text as it was last measured. One layout asks for the size many times.
type measuredLine struct {
	text     string
	font     fyne.TextStyle
	textSize float32
	// line is what is shown when there is room for all of it.
	line string
	size fyne.Size
}

// NewLabel returns a label that takes the width it is given.
func NewLabel(text string, style Style) *Label {
	l := &Label{Text: text, Style: style}
	l.ExtendBaseWidget(l)
	return l
}

// NewWord returns a label that is as wide as its text, up to a modest limit.
func NewWord(text string, style Style) *Label {
	l := NewLabel(text, style)
	l.MaxWidth = wordWidth
	return l
}

// SetText changes the text.
func (l *Label) SetText(text string) {
	if text != l.Text {
		l.Text = text
		l.Refresh()
	}
}

func (l *Label) measure() measuredLine {
	textSize := theme.Size(l.Style.Size)
	last := l.measured
	if last.text != l.Text || last.font != l.Style.Font || last.textSize != textSize {
		line := task.OneLine(l.Text, maxLine)
		size := fyne.NewSize(l.Style.Measure(line).Width, l.Style.Measure("M").Height)
		l.measured = measuredLine{text: l.Text, font: l.Style.Font, textSize: textSize, line: line, size: size}
	}
	return l.measured
}

func (l *Label) widthUpTo(most float32) float32 {
	return min(l.measure().size.Width, theme.Scale(most))
}

// MinSize implements fyne.Widget.
func (l *Label) MinSize() fyne.Size {
	size := l.measure().size
	if l.MaxWidth == 0 {
		return fyne.NewSize(0, size.Height)
	}
	return fyne.NewSize(min(size.Width, theme.Scale(l.MaxWidth)), size.Height)
}

// CreateRenderer implements fyne.Widget.
func (l *Label) CreateRenderer() fyne.WidgetRenderer {
	line := &canvas.Text{}
	return Drawing{
		Widget: l, Parts: []fyne.CanvasObject{line},
		Min: l.MinSize,
		Draw: func(size fyne.Size) {
			before := line.Text
			whole := l.measure()
			shown := whole.line
			if whole.size.Width > size.Width {
				shown = l.Style.Ellipsise(shown, size.Width)
			}
			l.Style.Dress(line, shown)
			if line.Text != before {
				line.Refresh()
			}
			Place(line, 0, (size.Height-whole.size.Height+1)/2, size.Width, whole.size.Height)
		},
	}.Renderer()
}
