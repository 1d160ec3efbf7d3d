package taskpane

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"drover/app/agentpicker"
	"drover/app/attachments"
	"drover/app/host"
	"drover/app/kit"
	"drover/app/session"
	"drover/convoy/api"
	"drover/convoy/task"
)

// composer is the box in which the user continues the conversation.
type composer struct {
	*fyne.Container
	session *session.Session
	prompt  *kit.Prompt
	strip   *attachments.Strip
	picker  *agentpicker.Picker
	chips   *fyne.Container
	options []fyne.CanvasObject
	send    *kit.Button
	// later queues the message for a turn that could be steered.
	later   *kit.Button
	footer  *fyne.Container
	waiting unsent
	// box holds the prompt and its notes.
	box *fyne.Container

	id task.ID
	// obstacle is why the task cannot be continued, whatever is typed.
	obstacle string
	// comments counts the review comments that go with the next message.
	comments int
}

// footer wraps the chips beside the button, so that they never widen the window.
// Why the button is disabled shows where there is room, and is always its tip.
type footer struct {
	chips *fyne.Container
	send  *kit.Button
}

func (f footer) MinSize([]fyne.CanvasObject) fyne.Size {
	return f.send.MinSize().Max(fyne.NewSize(0, f.chips.MinSize().Height))
}

func (f footer) Layout(_ []fyne.CanvasObject, size fyne.Size) {
	const gap = 8
	button, reason := f.send.MinSize(), f.send.Reason()
	room, top := size.Width-button.Width-gap, size.Height-button.Height
	f.chips.Resize(fyne.NewSize(room, size.Height))
	f.chips.Layout.Layout(f.chips.Objects, f.chips.Size()) // Chips change while the room does not.
	chips, words := f.chips.MinSize(), kit.Secondary.Measure(reason.Text).Width+1
	f.chips.Move(fyne.NewPos(0, (size.Height-chips.Height)/2))
	reason.Hidden = f.chips.Visible() && slices.ContainsFunc(f.chips.Objects, func(chip fyne.CanvasObject) bool {
		return chip.Visible() && chip.Position().X+chip.Size().Width+gap+words > room
	})
	kit.Place(reason, room-words, top, words, button.Height)
	kit.Place(f.send, room+gap, top, button.Width, button.Height)
}

func draftKey(id task.ID) string { return "continue/" + string(id) }

func newComposer(s *session.Session, h *host.Host, send, later func()) *composer {
	c := &composer{session: s, send: kit.NewButton("Continue", kit.Plain, send)}
	c.picker = agentpicker.NewContinuing(s)
	c.strip = attachments.New(s, h)
	c.later = kit.NewButton("Send after this turn instead", kit.Link, later)
	c.options = append([]fyne.CanvasObject{c.strip.Buttons}, c.picker.Chips()...)
	c.chips = kit.Flow(0, c.options...)
	c.footer = container.New(footer{c.chips, c.send}, c.chips, c.send.Reason(), c.send)
	c.prompt = kit.NewPrompt("", 2, kit.Column(6, c.strip.Container, c.footer))
	c.waiting.Container, c.box = kit.Column(0), kit.Column(8, c.prompt, c.picker.Notes)
	c.Container = kit.Column(0, kit.NewLine(), kit.Pad(kit.Column(8, c.waiting.Container, c.box), 12, margin, 12, margin))
	c.prompt.OnSend = send
	c.prompt.OnChanged = func(text string) {
		s.SetDraft(draftKey(c.id), text)
		c.explain()
	}
	return c
}

func (c *composer) open(id task.ID) {
	c.id, c.waiting.first = id, 0
	c.picker.Reset()
	c.prompt.SetText(c.session.Draft(draftKey(id)))
	c.strip.Serve(c.prompt, draftKey(id))
}

func (c *composer) show(t api.TaskDetail, doing string) {
	placeholder := "Continue this conversation…"
	switch c.obstacle = doing; {
	case takesFollowUp(t.Task):
		if placeholder = "Write your next message while the agent works…"; len(c.strip.Paths()) > 0 {
			c.obstacle = "Files can be sent once this turn has ended"
		}
	case t.InTerminal:
		c.obstacle = "Leave the CLI in your terminal first"
	case t.State == task.Merged:
		c.obstacle, placeholder = "Start a new task for more work", "This task is merged."
	case t.State == task.Discarded:
		c.obstacle, placeholder = "Restore the task first", "This task is discarded."
	case t.Plan != nil:
		placeholder = "Say what to change in the plan…"
	case t.State == task.Ready:
		placeholder = "Ask for changes…"
	}
	c.prompt.SetPlaceholder(placeholder)
	if c.comments, c.send.Text = t.PendingComments, "Continue"; c.comments > 0 {
		c.send.Text += " with " + task.Count(c.comments, "comment")
	}
	if t.Plan != nil && c.comments == 0 {
		c.send.Text = "Send the plan back"
	}
	if t.State == task.Queued {
		c.prompt.SetPlaceholder("Write a message to follow the turn that is queued…")
	}
	if t.State == task.Draft {
		c.prompt.SetPlaceholder("Write a message to follow its first turn…")
	}
	if takesFollowUp(t.Task) {
		c.comments, c.send.Text = 0, "Send after this turn"
	}
	steers := t.Steerable && len(c.strip.Paths()) == 0
	if c.chips.Objects = c.options; steers {
		c.send.Text, c.chips.Objects = "Send now", []fyne.CanvasObject{c.later}
		c.prompt.SetPlaceholder("Steer the agent while it works…")
	}
	// A closed task takes no message, but one that was never sent can still be copied.
	kit.SetVisible(c.Container, !t.State.Closed() || !c.blank())
	c.box.Hidden = false
	// A hidden control would keep the keyboard, and its tip.
	if canvas := kit.CanvasOf(c.send); c.Hidden && canvas != nil && (c.send.Focused || canvas.Focused() == c.prompt.Input()) {
		canvas.Unfocus()
	}

	c.picker.Follow(t.Task)
	c.chips.Hidden = t.State.Closed() || takesFollowUp(t.Task) && len(c.strip.Paths()) == 0 && !steers
	c.explain()
	c.footer.Refresh()
}

// add puts text in the box, after whatever is there.
func (c *composer) add(text string) {
	if !c.blank() {
		text = c.prompt.Text() + "\n\n" + text
	}
	c.prompt.SetText(text)
	c.prompt.OnChanged(text)
}

func (c *composer) blank() bool { return strings.TrimSpace(c.prompt.Text()) == "" }

func (c *composer) explain() {
	reason := c.obstacle
	if reason == "" && c.strip.Busy() {
		reason = "Checking the files…"
	}
	if reason == "" && c.blank() && c.comments == 0 {
		reason = "Type a message first"
	}
	if reason != c.send.Reason().Text {
		c.send.SetDisabled(reason)
		c.later.SetDisabled(reason)
		c.footer.Refresh()
	}
}
