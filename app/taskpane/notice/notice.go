// Package notice stands in for content that is empty, slow or unreadable.
package notice

import (
	"context"
	"time"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/theme"
)

// patience is how long a load may take before it is worth mentioning.
const patience = 200 * time.Millisecond

// Notice shows either its content or a message in the content's place.
type Notice struct {
	*fyne.Container

	session *session.Session
	content fyne.CanvasObject
	message fyne.CanvasObject
	icon    *kit.Icon
	title   *kit.Label
	detail  *kit.Paragraph
	button  *kit.Button
	timer   session.Latest
}

// Over returns a notice that starts by showing content.
func Over(s *session.Session, content fyne.CanvasObject) *Notice {
	n := &Notice{
		session: s, content: content, icon: kit.NewIcon("", theme.Dim),
		title: kit.NewLabel("", kit.Subtitle), detail: kit.NewParagraph("", kit.Body.In(kit.Secondary.Color)),
		button: kit.NewButton("", kit.Plain, nil),
	}
	text := kit.Column(8, kit.Row(8, n.icon, n.title), n.detail, kit.Row(0, n.button))
	n.message = kit.Column(0, kit.Grow(), kit.Centered(380, kit.Pad(text, 0, 20, 0, 20)), kit.Grow(), kit.Grow())
	n.message.Hide()
	n.Container = kit.Stack(content, n.message)
	return n
}

// Text returns the message that is showing, or "".
func (n *Notice) Text() string {
	if !n.message.Visible() {
		return ""
	}
	return n.title.Text + "\n" + n.detail.Text
}

// Clear shows the content.
func (n *Notice) Clear() {
	n.timer.Cancel()
	if n.message.Visible() {
		n.message.Hide()
		n.content.Show()
		n.Refresh()
	}
}

// Say shows a message instead of the content.
func (n *Notice) Say(title, detail string) { n.Offer(title, detail, "", nil) }

// Offer is Say with a button.
func (n *Notice) Offer(title, detail, button string, tapped func()) {
	n.show(kit.MarkInfo, title, detail, button, tapped)
}

func (n *Notice) show(mark kit.Mark, title, detail, button string, tapped func()) {
	n.timer.Cancel()
	n.icon.Name = mark.Icon
	n.icon.Color = mark.Color
	n.title.Text = title
	n.button.Text = button
	n.button.OnTapped = tapped
	n.detail.Say(detail)
	kit.SetVisible(n.button, tapped != nil)
	n.content.Hide()
	n.message.Show()
	n.Refresh()
}

// Fail shows why something could not be loaded.
func (n *Notice) Fail(title string, err error, retry func()) {
	n.show(kit.MarkProblem, title, err.Error(), "Try again", retry)
}

// Loading says so in a moment, unless something else is shown first.
func (n *Notice) Loading() {
	After(n.session, &n.timer, patience, func() { n.show(kit.MarkWorking, "Loading…", "", "", nil) })
}

// After calls f on the UI thread after a delay, unless timer is cancelled first.
func After(s *session.Session, timer *session.Latest, delay time.Duration, f func()) {
	session.Go(s, timer, func(ctx context.Context) (struct{}, error) {
		select {
		case <-ctx.Done():
		case <-time.After(delay):
		}
		return struct{}{}, nil
	}, func(struct{}, error) { f() })
}
