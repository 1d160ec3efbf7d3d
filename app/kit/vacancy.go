package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/widget"

	"drover/app/theme"
)

// Vacancy stands in for a list that is empty, is being read, or could not be.
// Refresh its page after changing it.
type Vacancy struct {
	*fyne.Container
	usual theme.Icon
	icon  *badge
	title *Label
	text  *Paragraph
	step  *Button
}

// NewVacancy returns one that says what is being read.
func NewVacancy(icon theme.Icon, reading string) *Vacancy {
	v := &Vacancy{usual: icon, icon: &badge{}, title: NewLabel("", Subtitle), text: NewParagraph("", Body.In(theme.Dim)), step: NewButton("", Plain, nil)}
	v.icon.ExtendBaseWidget(v.icon)
	v.Container = NewCard(Pad(Row(16, v.icon, Grow(Column(2, v.title, v.text)), v.step), 14, 4, 14, 4)).Container
	v.Say(reading, "", "", nil)
	return v
}

// Say shows why there is nothing, and the step that answers it, if there is one.
func (v *Vacancy) Say(title, text, label string, step func()) {
	v.Hidden = false
	v.icon.mark = Mark{v.usual, theme.Accent}
	v.title.Text = title
	v.text.Say(text)
	v.step.Text = label
	v.step.OnTapped = step
	v.step.Hidden = step == nil
}

// AwaitingEngine is what a page says until it can be read. The window says why, if that is a problem.
const AwaitingEngine = "Waiting for Drover's engine…"

// Fail shows why the list could not be read, unless that is for want of an engine.
func (v *Vacancy) Fail(err error, connected bool, again func()) {
	if !connected {
		v.Say(AwaitingEngine, "", "", nil)
		return
	}
	v.Say("This page could not be read", err.Error(), "Try again", again)
	v.icon.mark = MarkProblem
}

// badge is a large icon on a tile.
type badge struct {
	widget.BaseWidget
	mark Mark
}

func (b *badge) CreateRenderer() fyne.WidgetRenderer {
	tile := NewBox(theme.Raised, theme.Clear, theme.CardRadius)
	image := &canvas.Raster{}
	return Drawing{
		Widget: b, Parts: []fyne.CanvasObject{tile, image},
		Min: func() fyne.Size { return fyne.NewSquareSize(theme.Scale(48)) },
		Draw: func(size fyne.Size) {
			image.Generator = b.mark.Icon.In(b.mark.Color).Draw
			tile.Resize(size)
			Place(image, size.Width/4, size.Height/4, size.Width/2, size.Height/2)
		},
	}.Renderer()
}
