// Package banner draws the cards above a task's tabs, which say where it stands.
package banner

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"drover/app/kit"
	"drover/app/textview"
	"drover/app/theme"
)

// How many rows a banner's text takes before it scrolls, with room and without.
const maxRows, foldedRows = 4, 2.5

// Banner is a card with a status, and text under it that can be selected.
type Banner struct {
	widget.BaseWidget
	// Text holds the message's lines, and Button its offer.
	Text   *textview.View
	Button *kit.Button

	box     *kit.Box
	status  *kit.Status
	proofs  [3]*kit.Status
	aside   *kit.Label
	dismiss *kit.Button
	head    *fyne.Container
	shown   Message
	folded  bool
}

// New returns a hidden banner.
func New() *Banner {
	b := &Banner{
		box: kit.NewBox(theme.Panel, theme.Line, theme.CardRadius), Text: textview.New(),
		status: kit.NewStatus(kit.MarkIdle, ""), aside: kit.NewLabel("", kit.Secondary),
		Button: kit.NewButton("", kit.Link, nil), dismiss: kit.NewButton("Dismiss", kit.Link, nil),
	}
	for i := range b.proofs {
		b.proofs[i] = kit.NewStatus(kit.MarkOK, "")
		b.proofs[i].Word.Style = kit.Secondary.In(theme.Text)
	}
	b.status.Word.MaxWidth = 380
	b.head = kit.Row(16, b.status, b.proofs[0], b.proofs[1], b.proofs[2], b.aside, b.Button, b.dismiss)
	b.Text.Inset = fyne.NewSize(12, 0)
	b.Text.OnKey = func(key *fyne.KeyEvent) { kit.PassKey(b, key) }
	b.ExtendBaseWidget(b)
	b.Hide()
	return b
}

// Message returns what the banner says.
func (b *Banner) Message() Message { return b.shown }

// Fold shows fewer lines, to save room.
func (b *Banner) Fold(folded bool) { b.folded = folded }

// Set changes what the banner says. It is called for every burst of an agent's output, and does little unless something changed.
func (b *Banner) Set(m Message) {
	old := b.shown
	b.shown = m
	b.Button.OnTapped = m.Offer.Do
	b.dismiss.OnTapped = m.Dismiss
	kit.SetVisible(b, m.Title != "")
	sameLines := slices.Equal(m.Lines, old.Lines)
	if sameLines && m.Mark == old.Mark && m.Title == old.Title && slices.Equal(m.Proofs, old.Proofs) && m.Offer.Label == old.Offer.Label {
		if m.Proofs == nil {
			b.aside.SetText(m.Aside)
		} else if m.Aside != old.Aside {
			b.Refresh()
		}
		return
	}
	b.box.Border = theme.Line
	if m.Mark.Color == theme.Error {
		b.box.Border = theme.Error
	}
	b.status.Set(m.Mark, m.Title)
	for i, proof := range m.Proofs {
		b.proofs[i].Word.Text = proof
	}
	b.Button.Text = m.Offer.Label
	b.Button.Hidden = m.Offer.Do == nil
	b.dismiss.Hidden = m.Dismiss == nil
	b.Text.Hidden = len(m.Lines) == 0
	if !sameLines {
		b.Text.SetRows(rowsOf(m.Lines))
	}
	b.Refresh()
}

// fit leaves out whole the figures, and then the last proofs, that width would cut short.
func (b *Banner) fit(width float32) {
	for i, proof := range b.proofs {
		proof.Hidden = i >= len(b.shown.Proofs)
	}
	b.aside.Text = b.shown.Aside
	if b.shown.Proofs == nil {
		return
	}
	if len(b.shown.Proofs) > 1 && b.head.MinSize().Width+kit.Secondary.Measure(b.aside.Text).Width > width {
		b.aside.Text = ""
	}
	for _, proof := range slices.Backward(b.proofs[1:]) {
		proof.Hidden = proof.Hidden || b.head.MinSize().Width > width
	}
}

func rowsOf(lines []Line) (rows []textview.Row) {
	for _, l := range lines {
		like := textview.Row{Wrap: true}
		switch {
		case l.Path:
			like.Icon = textview.Icon{Name: theme.IconFile, Color: theme.Dim}
			like.Indent = textview.IconIndent
		case l.Warning:
			like.Icon = textview.Icon{Name: theme.IconAlert, Color: theme.Warning}
			like.Indent = textview.IconIndent
		}
		for _, row := range like.Lines(l.Text, textview.Style{Mono: l.Path}) {
			if !l.Path && !l.Verbatim {
				row.Spans = textview.WithCode(row.Text(), textview.Style{})
			}
			rows = append(rows, row)
		}
	}
	return rows
}

// CreateRenderer implements fyne.Widget.
func (b *Banner) CreateRenderer() fyne.WidgetRenderer {
	const padX, padY = 12, 8
	textHeight := func() float32 {
		rows := float32(maxRows)
		if b.folded {
			rows = foldedRows
		}
		return b.Text.HeightFor(b.Size().Width, rows*theme.Size(theme.SizeRow))
	}
	return kit.Drawing{
		Widget: b, Parts: []fyne.CanvasObject{b.box, b.head, b.Text},
		Min: func() fyne.Size { return fyne.NewSize(0, theme.Size(theme.SizeRow)+textHeight()+2*padY) },
		Draw: func(size fyne.Size) {
			row := theme.Size(theme.SizeRow)
			b.box.Resize(size)
			b.fit(size.Width - 2*padX + 4)
			kit.Place(b.head, padX-2, padY, size.Width-2*padX+4, row)
			kit.Place(b.Text, 0, padY+row, size.Width, textHeight())
		},
	}.Renderer()
}
