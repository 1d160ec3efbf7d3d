package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"

	"drover/app/theme"
)

// The widths of pages, and of the column that names a form's controls.
const (
	ListWidth = 1400
	FormWidth = 860
	NameWidth = 112
)

// Overview returns a page of cards, under a header with its primary button.
func Overview(title, purpose string, primary *Button, parts ...fyne.CanvasObject) fyne.CanvasObject {
	header := Pad(Row(16, Grow(Header(title, purpose)), primary), 0, 0, 4, 0)
	return Page(ListWidth, Column(12, append([]fyne.CanvasObject{header}, parts...)...))
}

// Form returns a page whose foot stays in sight while its body scrolls.
func Form(body, foot fyne.CanvasObject) *fyne.Container {
	return Column(0, Grow(Page(FormWidth, body)), NewLine(), Pad(Centered(FormWidth, foot), 10, 24, 10, 24))
}

// Section returns a card of rows under a heading.
func Section(title string, rows ...fyne.CanvasObject) *fyne.Container {
	return Column(8, NewLabel(title, Heading), NewCard(Pad(Column(10, rows...), 2, 0, 2, 0)).Container)
}

// Labelled puts a name in a column of its own, level with the first control beside it.
func Labelled(name string, width float32, content fyne.CanvasObject) *fyne.Container {
	label := Row(0, Strut(fyne.NewSize(0, theme.Size(theme.SizeControl))), Width(width, NewLabel(name, Body)))
	return Stack(Column(0, label), Row(12, Width(width, Grow()), Grow(content)))
}

// Choice returns a named picker, with a remark beside it.
func Choice(name string, picker fyne.CanvasObject, remark string) *fyne.Container {
	return Setting(name, Width(180, picker), NewParagraph(remark, Secondary))
}

// Report shows an error, or hides the paragraph when there is none.
func (p *Paragraph) Report(err error) {
	if err == nil {
		p.Say("")
	} else {
		p.Say(err.Error())
	}
}

// SideBySide gives those of its objects that are visible one width and one height.
func SideBySide(objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(equalColumns{}, objects...)
}

type equalColumns struct{}

func (equalColumns) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	const gap = 12
	objects = visible(objects)
	pitch := (size.Width + gap) / float32(max(1, len(objects)))
	for i, object := range objects {
		Place(object, pitch*float32(i), 0, pitch-gap, size.Height)
	}
}

func (equalColumns) MinSize(objects []fyne.CanvasObject) fyne.Size {
	return fyne.NewSize(0, layout.NewStackLayout().MinSize(objects).Height)
}

// OnEscape has Esc in any of a small form's fields close that form, and not leave the page.
func OnEscape(cancel func(), fields ...*Field) {
	for _, field := range fields {
		field.OnKey = func(key fyne.KeyName) bool {
			if key == fyne.KeyEscape {
				cancel()
			}
			return key == fyne.KeyEscape
		}
	}
}
