package tab

import (
	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/taskpane/offer"
)

// Bar stands at the top of a tab: a status and a remark, beside a link and a button.
type Bar struct {
	*fyne.Container
	status       *kit.Status
	remark       *kit.Label
	link, button *kit.Button
}

// NewBar returns a bar with a link.
func NewBar(link string, tapped func()) *Bar {
	b := &Bar{
		status: kit.NewStatus(kit.MarkIdle, ""),
		remark: kit.NewLabel("", kit.Secondary),
		link:   kit.NewButton(link, kit.Link, tapped),
		button: kit.NewButton("", kit.Plain, nil),
	}
	row := kit.Row(12, b.status, kit.Grow(b.remark), b.link, b.button, kit.Strut(fyne.NewSize(0, 28)))
	b.Container = kit.Column(0, kit.Pad(row, 8, Margin-12, 8, Margin-2), kit.NewLine())
	return b
}

// Set changes what the bar says, and what its button does.
func (b *Bar) Set(mark kit.Mark, title, remark string, button offer.Offer) {
	b.button.OnTapped = button.Do
	if b.status.Word.Text == title && b.remark.Text == remark && b.button.Text == button.Label {
		return
	}
	b.status.Set(mark, title)
	b.remark.Text = remark
	b.button.Text = button.Label
	b.button.Hidden = !button.Exists()
	b.Refresh()
}

// ShowLink shows or hides the link.
func (b *Bar) ShowLink(shown bool) {
	if shown != b.link.Visible() {
		b.link.Hidden = !shown
		b.Refresh()
	}
}
