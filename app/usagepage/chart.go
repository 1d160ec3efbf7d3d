package usagepage

import (
	"math"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/driver/desktop"

	"drover/app/kit"
	"drover/app/theme"
	"drover/convoy/task"
)

// chart draws one measure as a bar a day. The pointer or the arrow keys choose
// a day, whose figures show in words.
type chart struct {
	kit.Control
	measure measure
	days    []share
	// current is the chosen day, or -1.
	current        int
	title, readout *kit.Label
	card           kit.Card
}

func newChart(m measure) *chart {
	c := &chart{measure: m, current: -1, title: kit.NewWord("", kit.Subtitle), readout: kit.NewLabel("", kit.Secondary.In(theme.Text))}
	c.Extend(c)
	c.card = kit.NewCard(kit.Column(4, kit.Row(16, c.title, c.readout), c))
	return c
}

func (c *chart) show(days []share, span int) {
	c.days = days
	c.current = -1
	c.readout.Text = ""
	c.title.Text = c.measure.name + " by day"
	if span > 1 {
		c.title.Text = c.measure.name + " by " + task.Count(span/7, "week")
	}
	if span == 7 {
		c.title.Text = c.measure.name + " by week"
	}
}

func (c *chart) choose(i int) {
	if i < 0 || i >= len(c.days) {
		i = -1
	}
	if i == c.current {
		return
	}
	c.current = i
	switch {
	case i < 0:
		c.readout.SetText("")
	case c.days[i].Attempts == 0:
		c.readout.SetText(c.days[i].name + " · no attempts")
	default:
		c.readout.SetText(c.days[i].name + " · " + c.measure.say(c.days[i].UsageSum) + " · " + task.Count(c.days[i].Attempts, "attempt"))
	}
	c.Refresh()
}

func axisWidth() float32 { return theme.Scale(56) }

func (c *chart) pitch() float32 { return (c.Size().Width - axisWidth()) / float32(max(1, len(c.days))) }

// MouseIn implements desktop.Hoverable.
func (c *chart) MouseIn(event *desktop.MouseEvent) { c.MouseMoved(event) }

// MouseMoved implements desktop.Hoverable.
func (c *chart) MouseMoved(event *desktop.MouseEvent) {
	c.choose(int(math.Floor(float64((event.Position.X - axisWidth()) / c.pitch()))))
}

// MouseOut implements desktop.Hoverable.
func (c *chart) MouseOut() { c.choose(-1) }

// FocusGained implements fyne.Focusable.
func (c *chart) FocusGained() {
	// With the title, beside which the day is read out.
	kit.Reveal(c.card.Container)
	c.choose(len(c.days) - 1)
}

// FocusLost implements fyne.Focusable.
func (c *chart) FocusLost() { c.choose(-1) }

// TypedKey implements fyne.Focusable.
func (c *chart) TypedKey(key *fyne.KeyEvent) {
	switch key.Name {
	case fyne.KeyLeft:
		c.choose(max(c.current-1, 0))
	case fyne.KeyRight:
		c.choose(min(c.current+1, len(c.days)-1))
	default:
		kit.PassKey(c, key)
	}
}

// ceiling returns a round number at or above the tallest bar, whose half is round too.
func ceiling(tallest, least float64) float64 {
	tallest = max(tallest, least)
	unit := math.Pow(10, math.Floor(math.Log10(tallest)))
	if tallest/unit > 4 || unit < least {
		unit *= 2
	}
	return math.Ceil(tallest/unit-1e-9) * unit
}

// CreateRenderer implements fyne.Widget.
func (c *chart) CreateRenderer() fyne.WidgetRenderer {
	sheet := &fyne.Container{}
	return kit.Drawing{
		Widget: c, Parts: []fyne.CanvasObject{sheet},
		Min: func() fyne.Size { return fyne.NewSize(0, theme.Scale(136)) },
		Draw: func(size fyne.Size) {
			sheet.Resize(size)
			d := plot{top: theme.Scale(16), floor: size.Height - theme.Scale(20), width: size.Width}
			c.draw(&d)
			sheet.Objects = d.objects
		},
	}.Renderer()
}

// roundFigures shortens the figures of an axis.
var roundFigures = strings.NewReplacer(".0k", "k", ".0M", "M", ".00", "")

// plot collects the shapes of one drawing.
type plot struct {
	top, floor, width float32
	objects           []fyne.CanvasObject
}

func (p *plot) box(color fyne.ThemeColorName, x, y, width, height float32) {
	shape := canvas.NewRectangle(theme.Color(color))
	kit.Place(shape, x, y, float32(int(width)), float32(int(height)))
	p.objects = append(p.objects, shape)
}

// text centres words on y. Of their width, the part that anchor gives lies left of x.
func (p *plot) text(words string, style kit.Style, x, y, anchor float32) {
	line := &canvas.Text{}
	size := style.Measure(words)
	style.Dress(line, words)
	kit.Place(line, min(x-size.Width*anchor, p.width-size.Width), y-size.Height/2, size.Width, size.Height)
	p.objects = append(p.objects, line)
}

func (c *chart) draw(p *plot) {
	m := c.measure
	left := axisWidth()
	pitch := c.pitch()
	tallest := 0.0
	known := false
	for _, day := range c.days {
		tallest = max(tallest, m.amount(day.UsageSum))
		known = known || m.of(day.UsageSum) != nil
	}
	most := ceiling(tallest, m.leastScale)
	if c.current >= 0 {
		p.box(theme.Selected, left+pitch*float32(c.current), 0, pitch, p.floor)
	}
	p.box(theme.Dim, left, p.floor, p.width-left, 1)
	if known {
		for _, part := range []float32{0.5, 1} {
			y := p.floor - (p.floor-p.top)*part
			p.box(theme.Line, left, y, p.width-left, 1)
			p.text(roundFigures.Replace(m.words(most*float64(part))), kit.Secondary, left-8, y, 1)
		}
	} else {
		p.text("No attempt reported this, so it is unknown.", kit.Secondary, (left+p.width)/2, p.floor/2, 0.5)
	}

	thickness := min(max(2, pitch*0.7), theme.Scale(48))
	every := int(math.Ceil(float64(theme.Scale(96) / max(1, pitch))))
	for i, day := range c.days {
		middle := left + pitch*(float32(i)+0.5)
		if (len(c.days)-1-i)%every == 0 {
			p.text(day.key, kit.Secondary, middle, p.floor+theme.Scale(12), 0.5)
		}
		var height float32
		if amount := m.amount(day.UsageSum); amount > 0 {
			height = max(2, float32(math.Round(float64(p.floor-p.top)*amount/most)))
			p.box(theme.Accent, middle-thickness/2, p.floor-height, thickness, height)
		}
		if mark := "+"; m.without(day.UsageSum) > 0 {
			if m.of(day.UsageSum) == nil {
				mark = "?"
			}
			p.text(mark, kit.Secondary.Bold().In(theme.Text), middle, p.floor-height-theme.Scale(9), 0.5)
		}
	}
}
