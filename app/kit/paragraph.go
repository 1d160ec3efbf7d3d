package kit

import (
	"regexp"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"drover/app/theme"
	"drover/convoy/task"
)

// Paragraph is a few sentences, wrapped to the width that it is given. A
// secondary click copies all of its text.
type Paragraph struct {
	drawnWidget
	Text  string
	Style Style
	// MaxLines ends longer text with an ellipsis.
	MaxLines int
}

// NewParagraph returns a paragraph of at most eight lines.
func NewParagraph(text string, style Style) *Paragraph {
	p := &Paragraph{Text: text, Style: style, MaxLines: 8}
	p.ExtendBaseWidget(p)
	return p
}

// SetText changes the text.
func (p *Paragraph) SetText(text string) {
	if text != p.Text {
		p.Text = text
		p.Refresh()
	}
}

// Say shows the paragraph with text, or hides it when there is none.
func (p *Paragraph) Say(text string) {
	p.SetText(text)
	SetVisible(p, text != "")
}

// TappedSecondary implements fyne.SecondaryTappable.
func (p *Paragraph) TappedSecondary(*fyne.PointEvent) {
	ShowMenu(p, MenuItem{Label: "Copy text", Action: func() { fyne.CurrentApp().Clipboard().SetContent(p.Text) }})
}

// backticked is a command as the engine's sentences mark it, for a terminal.
var backticked = regexp.MustCompile("`([^`\n]+)`")

// Quoted puts such commands in quotation marks.
func Quoted(sentence string) string { return backticked.ReplaceAllString(sentence, "“$1”") }

// wrap breaks text at spaces, and inside a word that is wider than a line.
func wrap(text string, style Style, width float32, limit int) []string {
	var lines []string
	text = Quoted(task.Clip(text, 4*maxLine*(limit+1)))
	for source := range strings.Lines(text) {
		rest := []rune(task.OneLine(source, maxLine*(limit+1)))
		for first := true; first || len(rest) > 0; first = false {
			if len(lines) == limit {
				lines[limit-1] = style.Ellipsise(lines[limit-1]+" …", width)
				return lines
			}
			end := len(rest)
			if end > maxLine || style.Measure(string(rest)).Width > width {
				end = min(len(rest), max(1, style.fitting(rest[:min(end, maxLine)], "", width)))
				for space := end; space > 0 && end < len(rest); space-- {
					if rest[space] == ' ' {
						end = space + 1
						break
					}
				}
			}
			lines = append(lines, strings.TrimSpace(string(rest[:end])))
			rest = rest[end:]
		}
	}
	return lines
}

// CreateRenderer implements fyne.Widget.
func (p *Paragraph) CreateRenderer() fyne.WidgetRenderer {
	type layout struct {
		text        string
		width, size float32
	}
	var wrapped layout
	lines := &fyne.Container{}
	pitch := func() float32 { return float32(int(theme.Size(p.Style.Size)*1.5 + 0.5)) }
	return Drawing{
		Widget: p, Parts: []fyne.CanvasObject{lines},
		Min: func() fyne.Size { return fyne.NewSize(0, pitch()*float32(max(1, len(lines.Objects)))) },
		Draw: func(size fyne.Size) {
			if now := (layout{p.Text, size.Width, theme.Size(p.Style.Size)}); now != wrapped && size.Width > 0 {
				wrapped = now
				lines.Objects = nil
				for _, line := range wrap(p.Text, p.Style, size.Width, p.MaxLines) {
					lines.Objects = append(lines.Objects, &canvas.Text{Text: line})
				}
			}
			height := p.Style.Measure("M").Height
			for i, line := range lines.Objects {
				text := line.(*canvas.Text)
				p.Style.Dress(text, text.Text)
				Place(line, 0, pitch()*float32(i)+(pitch()-height)/2, size.Width, height)
			}
			lines.Resize(size)
		},
	}.Renderer()
}
