package app

import (
	"time"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/theme"
)

const (
	toastTime = 5 * time.Second
	undoTime  = 20 * time.Second
)

// toast shows the newest message at the foot of the task list.
type toast struct {
	session *session.Session
	layer   *fyne.Container
	box     *kit.Box
	text    *kit.Paragraph
	undo    *kit.Button
	// shown counts messages, so that an old timer cannot hide a newer one.
	shown int
}

func newToast(s *session.Session) *toast {
	t := &toast{
		session: s, box: kit.NewBox(theme.Raised, theme.Line, theme.CardRadius),
		text: kit.NewParagraph("", kit.Body), undo: kit.NewButton("Undo", kit.Link, nil),
	}
	t.text.MaxLines = 14
	dismiss := kit.NewIconButton(theme.IconCross, "Dismiss", kit.Quiet, t.hide)
	card := kit.Stack(t.box, kit.Pad(kit.Row(4, t.text, t.undo, dismiss), 8, 4, 8, 12))
	t.layer = kit.Pad(kit.Column(0, kit.Grow(), kit.Row(0, kit.Width(listWidth-17, card))), 8, 8, 12, 8)
	t.layer.Hide()
	return t
}

func (t *toast) hide() { t.layer.Hide() }

func (t *toast) show(message session.Toast) {
	t.shown++
	t.text.Text = message.Text
	if message.Undo != nil {
		message.Do = message.Undo
		message.Label = "Undo"
	}
	t.undo.Text = message.Label
	t.undo.Hidden = message.Do == nil
	t.box.Border = theme.Line
	t.undo.OnTapped = func() {
		t.hide()
		message.Do()
	}
	if message.Problem {
		t.box.Border = theme.Error
	} else {
		stay := toastTime
		this := t.shown
		if message.Do != nil {
			stay = undoTime
		}
		t.session.After(stay, func() {
			if t.shown == this {
				t.hide()
			}
		})
	}
	t.layer.Show()
	t.layer.Refresh()
}
