// Package composer is the box at the foot of the task pane, in which the user
// continues the conversation, and the list of messages that wait above it.
package composer

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"drover/app/agentpicker"
	"drover/app/attachments"
	"drover/app/host"
	"drover/app/kit"
	"drover/app/session"
	"drover/app/taskpane/current"
	"drover/app/taskpane/tab"
	"drover/convoy/task"
)

// Composer writes to the task on screen.
type Composer struct {
	*fyne.Container
	Prompt *kit.Prompt
	Strip  *attachments.Strip
	Picker *agentpicker.Picker
	// Button sends what is typed.
	Button *kit.Button
	// Box holds the prompt and its notes.
	Box *fyne.Container
	// OnSent is called when a message has gone into the conversation on screen.
	OnSent func()

	session *session.Session
	task    *current.Task
	// draftKey is that of the task that was last on screen.
	draftKey string
	chips    *fyne.Container
	options  []fyne.CanvasObject
	// later queues the message for a turn that could be steered.
	later   *kit.Button
	footer  *fyne.Container
	waiting unsent
}

// DraftKey names what is typed for a task, among the session's drafts.
func DraftKey(id task.ID) string { return "continue/" + string(id) }

// New returns an empty composer.
func New(s *session.Session, h *host.Host, t *current.Task) *Composer {
	c := &Composer{session: s, task: t, Picker: agentpicker.NewContinuing(s), Strip: attachments.New(s, h)}
	c.Picker.OnChanged = t.Render
	c.Strip.OnChanged = t.Render
	c.Button = kit.NewButton("Continue", kit.Plain, c.Send)
	c.later = kit.NewButton("Send after this turn instead", kit.Link, c.sendAfterTurn)
	c.options = append([]fyne.CanvasObject{c.Strip.Buttons}, c.Picker.Chips()...)
	c.chips = kit.Flow(0, c.options...)
	c.footer = container.New(footer{c.chips, c.Button}, c.chips, c.Button.Reason(), c.Button)
	c.Prompt = kit.NewPrompt("", 2, kit.Column(6, c.Strip.Container, c.footer))
	c.Prompt.OnSend = c.Send
	c.Prompt.OnChanged = func(text string) {
		s.SetDraft(c.draftKey, text)
		c.explain()
	}
	c.waiting.Container = kit.Column(0)
	c.Box = kit.Column(8, c.Prompt, c.Picker.Notes)
	c.Container = kit.Column(0, kit.NewLine(), kit.Pad(kit.Column(8, c.waiting.Container, c.Box), 12, tab.Margin, 12, tab.Margin))
	return c
}

// Open turns to the task that has just come on screen.
func (c *Composer) Open() {
	c.draftKey = DraftKey(c.task.ID)
	c.waiting.first = 0
	c.Picker.Reset()
	c.Prompt.SetText(c.session.Draft(c.draftKey))
	c.Strip.Serve(c.Prompt, c.draftKey)
}

// Render brings the composer up to date with the task.
func (c *Composer) Render() {
	t := c.task
	c.Prompt.SetPlaceholder(c.placeholder())
	c.Button.Text = c.buttonLabel()
	c.chips.Objects = c.options
	if c.steers() {
		c.chips.Objects = []fyne.CanvasObject{c.later}
	}
	// A closed task takes no message, but one that was never sent can still be copied.
	kit.SetVisible(c.Container, !t.State.Closed() || !c.Blank())
	c.Box.Hidden = false
	// A hidden control would keep the keyboard, and its tip.
	if c.Hidden && (c.Button.Focused || c.Prompt.HasKeyboard()) {
		t.Canvas().Unfocus()
	}
	c.Picker.Follow(t.Task)
	c.chips.Hidden = t.State.Closed() || t.AwaitsTurnEnd() && !c.hasFiles() && !c.steers()
	c.explain()
	c.footer.Refresh()
	c.showUnsent()
}

// HideIfUnused hides the box until the next Render, unless the user is writing in it.
func (c *Composer) HideIfUnused() {
	if !c.Blank() || c.Prompt.HasKeyboard() {
		return
	}
	c.Box.Hide()
	if c.waiting.Hidden {
		c.Hide()
	}
}

// Fold shows the messages that wait one at a time, to save room.
func (c *Composer) Fold(folded bool) { c.waiting.fold(folded) }

// Append puts text in the box, after whatever is there.
func (c *Composer) Append(text string) {
	if !c.Blank() {
		text = c.Prompt.Text() + "\n\n" + text
	}
	c.Prompt.SetText(text)
	c.Prompt.OnChanged(text)
}

// Blank reports whether nothing is typed.
func (c *Composer) Blank() bool { return strings.TrimSpace(c.Prompt.Text()) == "" }

func (c *Composer) hasFiles() bool { return len(c.Strip.Paths()) > 0 }

func (c *Composer) steers() bool { return c.task.Steerable && !c.hasFiles() }

// comments counts the review comments that go with the next message.
func (c *Composer) comments() int {
	if c.task.AwaitsTurnEnd() {
		return 0
	}
	return c.task.PendingComments
}

func (c *Composer) placeholder() string {
	switch t := c.task; {
	case c.steers():
		return "Steer the agent while it works…"
	case t.State == task.Draft:
		return "Write a message to follow its first turn…"
	case t.State == task.Queued:
		return "Write a message to follow the turn that is queued…"
	case t.State.Active():
		return "Write your next message while the agent works…"
	case t.InTerminal:
	case t.State == task.Merged:
		return "This task is merged."
	case t.State == task.Discarded:
		return "This task is discarded."
	case t.Plan != nil:
		return "Say what to change in the plan…"
	case t.State == task.Ready:
		return "Ask for changes…"
	}
	return "Continue this conversation…"
}

func (c *Composer) buttonLabel() string {
	switch {
	case c.steers():
		return "Send now"
	case c.task.AwaitsTurnEnd():
		return "Send after this turn"
	case c.comments() > 0:
		return "Continue with " + task.Count(c.comments(), "comment")
	case c.task.Plan != nil:
		return "Send the plan back"
	}
	return "Continue"
}

// obstacle says why nothing can be sent now, or is empty.
func (c *Composer) obstacle() string {
	switch t := c.task; {
	case t.AwaitsTurnEnd() && c.hasFiles():
		return "Files can be sent once this turn has ended"
	case t.InTerminal:
		return "Leave the CLI in your terminal first"
	case t.Allows(task.OpRestore):
		return "Restore the task first"
	case !t.Allows(task.OpMessage):
		return "Start a new task for more work"
	case t.Visit().Doing != "":
		return t.Visit().Doing
	case c.Strip.Busy():
		return "Checking the files…"
	case c.Blank() && c.comments() == 0:
		return "Type a message first"
	}
	return ""
}

// explain enables the buttons, or shows why they are disabled.
func (c *Composer) explain() {
	if reason := c.obstacle(); reason != c.Button.Reason().Text {
		c.Button.SetDisabled(reason)
		c.later.SetDisabled(reason)
		c.footer.Refresh()
	}
}
