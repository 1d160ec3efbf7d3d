package agentspage

import (
	"fyne.io/fyne/v2"

	"drover/app/host"
	"drover/app/kit"
	"drover/app/session"
	"drover/app/theme"
)

// nameWidth is the width of the page's first column.
const nameWidth = 132

// frame is what each part of the page gets from it.
type frame struct {
	session *session.Session
	host    host.Host
	// refresh lays the page out again.
	refresh func()
	// reveal scrolls to a part of the page.
	reveal func(fyne.CanvasObject)
}

// say shows an error in its place, or clears that place.
func (f frame) say(place *kit.Paragraph, err error) {
	place.Report(err)
	f.refresh()
}

// draft returns a field whose text survives a restart.
func (f frame) draft(key, placeholder string, submit func()) *kit.Field {
	field := kit.NewField(placeholder)
	field.Text = f.session.Draft(key)
	field.OnChanged = func(text string) { f.session.SetDraft(key, text) }
	field.OnSubmitted = func(string) { submit() }
	return field
}

// labelled puts a name in the first column, level with the first control beside it.
func labelled(name string, parts ...fyne.CanvasObject) *fyne.Container {
	return kit.Labelled(name, nameWidth, kit.Column(6, parts...))
}

// indented starts content at the second column.
func indented(content fyne.CanvasObject) *fyne.Container {
	return kit.Row(12, kit.Width(nameWidth, kit.Grow()), kit.Grow(content))
}

// onRow makes something as tall as a link, so that the two line up.
func onRow(object fyne.CanvasObject) *fyne.Container {
	return kit.Stack(kit.Strut(fyne.NewSize(0, theme.Size(theme.SizeRow))), object)
}

// inset is a box within a card.
func inset(content fyne.CanvasObject) *fyne.Container {
	return kit.Stack(kit.NewBox(theme.Background, theme.Line, theme.ControlRadius), kit.Pad(content, 8, 8, 8, 12))
}

// progress says what is under way, and offers to cancel it.
type progress struct {
	*fyne.Container
	session.Latest
	text *kit.Label
}

func newProgress(refresh func()) *progress {
	p := &progress{text: kit.NewWord("", kit.Secondary)}
	p.text.MaxWidth = 420
	p.Container = kit.Row(4, p.text, kit.NewButton("Cancel", kit.Link, func() {
		p.stop()
		refresh()
	}))
	p.Hide()
	return p
}

func (p *progress) start(text string) {
	p.text.Text = text
	p.Hidden = false
}

func (p *progress) stop() {
	p.Cancel()
	p.Hidden = true
}
