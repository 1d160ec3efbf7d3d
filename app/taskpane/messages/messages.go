// Package messages is the Messages tab: the notes to and from a task, and a box to leave one.
package messages

import (
	"context"
	"strings"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/taskpane/current"
	"drover/app/taskpane/steps"
	"drover/app/taskpane/tab"
	"drover/app/taskpane/words"
	"drover/app/textview"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// Tab shows the messages of the task on screen. Its box takes the composer's place.
type Tab struct {
	tab.Defaults
	*tab.Records[task.Message]
	// Prompt is the box for a new message.
	Prompt *kit.Prompt

	session *session.Session
	task    *current.Task
	steps   *steps.Runner

	content *fyne.Container
	view    *textview.View
	writing *fyne.Container
	post    *kit.Button
	posting bool
}

func draftKey(id task.ID) string { return "message/" + string(id) }

// New returns an empty tab.
func New(s *session.Session, t *current.Task, runner *steps.Runner) *Tab {
	m := &Tab{session: s, task: t, steps: runner, view: textview.New()}
	m.Records = tab.NewRecords(s, (*api.Client).Messages, m.draw)
	m.view.Inset = fyne.NewSize(tab.Margin, 16)
	m.view.Follow = true
	m.post = kit.NewButton("Leave in the inbox", kit.Plain, m.Send)
	m.Prompt = kit.NewPrompt("Leave the agent a message…", 2, kit.Row(8, kit.Grow(kit.NewLabel("It starts no turn, and interrupts none.", kit.Secondary)), m.post))
	m.Prompt.OnSend = m.Send
	m.Prompt.OnChanged = func(text string) {
		s.SetDraft(draftKey(t.ID), text)
		m.explain()
	}
	m.writing = kit.Column(0, kit.NewLine(), kit.Pad(m.Prompt, 12, tab.Margin, 12, tab.Margin))
	m.content = kit.Column(0, kit.Grow(m.view), m.writing)
	return m
}

// Page implements [tab.Tab].
func (m *Tab) Page() tab.Page { return tab.Page{Content: m.content, View: m.view} }

// Open implements [tab.Tab].
func (m *Tab) Open(t api.TaskDetail) {
	m.Follow(t.Task, t.Mail.Total)
	m.Prompt.SetText(m.session.Draft(draftKey(t.ID)))
}

// Render implements [tab.Tab].
func (m *Tab) Render() {
	m.Follow(m.task.Task, m.task.Mail.Total)
	m.explain()
	// A closed task takes no message, but one that was never sent can still be copied.
	if writes := !m.task.State.Closed() || m.Prompt.Text() != ""; writes != m.writing.Visible() {
		kit.SetVisible(m.writing, writes)
		m.content.Refresh()
	}
}

// explain enables the button, or shows why it is disabled.
func (m *Tab) explain() {
	switch {
	case m.posting:
		m.post.SetDisabled("Sending…")
	case strings.TrimSpace(m.Prompt.Text()) == "":
		m.post.SetDisabled("Type a message first")
	default:
		m.post.SetDisabled("")
	}
}

func (m *Tab) draw() {
	var rows []textview.Row
	for _, message := range m.List {
		rows = append(rows, m.messageRows(message)...)
	}
	prose := textview.Row{Wrap: true, Above: 8}
	switch {
	case m.Problem != nil:
		rows = append(rows, prose.Lines("The messages cannot be read. "+m.Problem.Error(), textview.Style{Color: theme.Error})...)
	case m.task.Mail.Total == 0:
		rows = prose.Lines("No messages yet. The agent can leave notes here for you and for the project's other tasks. "+
			"What you leave waits in its inbox until it looks, and its next turn is told to.", textview.Style{Color: theme.Dim})
	}
	tab.ReplaceRows(m.view, rows)
}

// party names the sender or the receiver of a message.
func (m *Tab) party(id task.ID, title string) string {
	switch id {
	case task.User:
		return "you"
	case m.task.ID:
		return "this task"
	}
	return "task " + string(id) + " (" + task.OneLine(title, 40) + ")"
}

func (m *Tab) messageRows(message task.Message) []textview.Row {
	card := &textview.Card{Fill: theme.Panel, Border: theme.Line}
	head := textview.Row{Wrap: true, Card: card, Above: 8}
	state := "Acknowledged"
	switch {
	case message.Awaits(task.User):
		state = ""
		card.Border = theme.Accent
		head.Buttons = []textview.Button{{
			Text: "Acknowledge", Icon: textview.Icon{Name: theme.IconCheck, Color: theme.Accent},
			Do: func() { m.steps.Acknowledge(message.ID) },
		}}
	case message.Acknowledged.IsZero():
		state = "Not acknowledged yet"
	}
	parties := "From " + m.party(message.From, message.FromTitle) + " to " + m.party(message.To, message.ToTitle)
	head.Trailer = []textview.Span{{Text: state, Style: tab.Secondary}}
	head.Spans = []textview.Span{
		{Text: parties, Style: textview.Style{Bold: true, Size: textview.Small}},
		{Text: " · " + words.Moment(message.Sent, m.session.Now()), Style: tab.Secondary},
	}
	body := textview.Row{Wrap: true, Card: card, Above: 4}.Lines(message.Text, textview.Style{})
	return append([]textview.Row{head}, body...)
}

// Send leaves what is typed in the task's inbox, if that can be done.
func (m *Tab) Send() {
	if !m.post.Enabled() {
		return
	}
	id := m.task.ID
	typed := m.Prompt.Text()
	m.posting = true
	m.explain()
	session.Call(m.session, nil, func(ctx context.Context, c *api.Client) (task.Message, error) {
		return c.PostMessage(ctx, id, typed)
	}, func(_ task.Message, err error) {
		defer m.explain()
		m.posting = false
		if err != nil {
			m.task.TellProblem(id, "Not sent", err)
			return
		}
		rest := m.session.TrimDraft(draftKey(id), typed)
		if m.task.ID == id {
			m.Prompt.SetText(rest)
		}
	})
}
