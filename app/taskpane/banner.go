package taskpane

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"drover/app/kit"
	"drover/app/textview"
	"drover/app/theme"
	"drover/convoy/task"
)

// How many rows a banner's text takes before it scrolls, with room and without.
const maxBannerRows, foldedRows = 4, 2.5

// message is what a banner says. One without a title hides the banner.
type message struct {
	mark  kit.Mark
	title string
	// proofs follow the title, each with a tick, and aside follows them.
	proofs []string
	aside  string
	lines  []line
	// offer is a button, and dismiss adds one that closes the banner.
	offer   step
	dismiss func()
	// state is the state of the task that an outcome speaks of.
	state task.State
}

// line is a sentence, a warning or a path.
type line struct {
	text          string
	warning, path bool
	// verbatim text holds the user's own words, whose backticks mark no command.
	verbatim bool
}

func (m *message) say(sentences ...string) {
	for _, text := range sentences {
		if text != "" {
			m.lines = append(m.lines, line{text: text})
		}
	}
}

// banner is a card with a status, and text under it that can be selected.
type banner struct {
	widget.BaseWidget
	box            *kit.Box
	status         *kit.Status
	proofs         [3]*kit.Status
	aside          *kit.Label
	offer, dismiss *kit.Button
	head           *fyne.Container
	text           *textview.View
	shown          message
	folded         bool
}

func newBanner() *banner {
	b := &banner{
		box: kit.NewBox(theme.Panel, theme.Line, theme.CardRadius), text: textview.New(),
		status: kit.NewStatus(kit.MarkIdle, ""), aside: kit.NewLabel("", kit.Secondary),
		offer: kit.NewButton("", kit.Link, nil), dismiss: kit.NewButton("Dismiss", kit.Link, nil),
	}
	for i := range b.proofs {
		b.proofs[i] = kit.NewStatus(kit.MarkOK, "")
		b.proofs[i].Word.Style = kit.Secondary.In(theme.Text)
	}
	b.status.Word.MaxWidth = 380
	b.head = kit.Row(16, b.status, b.proofs[0], b.proofs[1], b.proofs[2], b.aside, b.offer, b.dismiss)
	b.text.Inset = fyne.NewSize(12, 0)
	b.text.OnKey = func(key *fyne.KeyEvent) { kit.PassKey(b, key) }
	b.ExtendBaseWidget(b)
	b.Hide()
	return b
}

// show is called for every burst of an agent's output, and does little unless something changed.
func (b *banner) show(m message) {
	old := b.shown
	b.shown, b.offer.OnTapped, b.dismiss.OnTapped = m, m.offer.do, m.dismiss
	kit.SetVisible(b, m.title != "")
	sameLines := slices.Equal(m.lines, old.lines)
	if sameLines && m.mark == old.mark && m.title == old.title && slices.Equal(m.proofs, old.proofs) && m.offer.label == old.offer.label {
		if m.proofs == nil {
			b.aside.SetText(m.aside)
		} else if m.aside != old.aside {
			b.Refresh()
		}
		return
	}
	if b.box.Border = theme.Line; m.mark.Color == theme.Error {
		b.box.Border = theme.Error
	}
	b.status.Set(m.mark, m.title)
	for i, proof := range m.proofs {
		b.proofs[i].Word.Text = proof
	}
	b.offer.Text, b.offer.Hidden, b.dismiss.Hidden = m.offer.label, m.offer.do == nil, m.dismiss == nil
	if b.text.Hidden = len(m.lines) == 0; !sameLines {
		b.text.SetRows(bannerRows(m.lines))
	}
	b.Refresh()
}

// fit leaves out whole the figures, and then the last proofs, that width would cut short.
func (b *banner) fit(width float32) {
	for i, proof := range b.proofs {
		proof.Hidden = i >= len(b.shown.proofs)
	}
	if b.aside.Text = b.shown.aside; b.shown.proofs == nil {
		return
	}
	if len(b.shown.proofs) > 1 && b.head.MinSize().Width+kit.Secondary.Measure(b.aside.Text).Width > width {
		b.aside.Text = ""
	}
	for _, proof := range slices.Backward(b.proofs[1:]) {
		proof.Hidden = proof.Hidden || b.head.MinSize().Width > width
	}
}

func bannerRows(lines []line) (rows []textview.Row) {
	for _, l := range lines {
		like := textview.Row{Wrap: true}
		switch {
		case l.path:
			like.Icon, like.Indent = textview.Icon{Name: theme.IconFile, Color: theme.Dim}, textview.IconIndent
		case l.warning:
			like.Icon, like.Indent = textview.Icon{Name: theme.IconAlert, Color: theme.Warning}, textview.IconIndent
		}
		for _, row := range like.Lines(l.text, textview.Style{Mono: l.path}) {
			if !l.path && !l.verbatim {
				row.Spans = textview.WithCode(row.Text(), textview.Style{})
			}
			rows = append(rows, row)
		}
	}
	return rows
}

func (b *banner) CreateRenderer() fyne.WidgetRenderer {
	const padX, padY = 12, 8
	textHeight := func() float32 {
		rows := float32(maxBannerRows)
		if b.folded {
			rows = foldedRows
		}
		return b.text.HeightFor(b.Size().Width, rows*theme.Size(theme.SizeRow))
	}
	return kit.Drawing{
		Widget: b, Parts: []fyne.CanvasObject{b.box, b.head, b.text},
		Min: func() fyne.Size { return fyne.NewSize(0, theme.Size(theme.SizeRow)+textHeight()+2*padY) },
		Draw: func(size fyne.Size) {
			row := theme.Size(theme.SizeRow)
			b.box.Resize(size)
			b.fit(size.Width - 2*padX + 4)
			kit.Place(b.head, padX-2, padY, size.Width-2*padX+4, row)
			kit.Place(b.text, 0, padY+row, size.Width, textHeight())
		},
	}.Renderer()
}
