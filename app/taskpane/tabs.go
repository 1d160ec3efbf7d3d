package taskpane

import (
	"fmt"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/taskpane/conversation"
	"drover/app/taskpane/evidence"
	"drover/app/taskpane/live"
	"drover/app/taskpane/messages"
	"drover/app/taskpane/raw"
	"drover/app/taskpane/run"
	"drover/app/taskpane/tab"
	"drover/convoy/task"
)

// buildTabs makes the tabs and their strip, and returns the place in which one of them is shown.
func (p *Pane) buildTabs() fyne.CanvasObject {
	s := p.session
	p.conversation = conversation.New(s)
	p.conversation.OnChanges = func(attempt int) {
		p.changes.SetScope(attempt)
		p.SelectTab(tab.Changes)
	}
	p.composer.OnSent = p.conversation.ShowLatest
	p.changes.OnOpen = p.steps.Open
	p.changes.OnPart = p.render
	p.changes.OnSeen = p.changesSeen
	p.messages = messages.New(s, p.task, p.steps)
	p.tabs = []tab.Tab{
		tab.Conversation: p.conversation,
		tab.Changes:      p.changes,
		tab.Evidence:     evidence.New(s, p.task, p.commands, p.steps),
		tab.Raw:          raw.New(s),
		tab.Run:          run.New(p.task, p.commands, p.steps),
		tab.Messages:     p.messages,
		tab.Live:         live.New(s, p.task, p.steps),
	}
	p.strip = kit.NewTabs("Conversation", "Changes", "Evidence", "Raw output", "Run", "Messages", "Terminal")
	p.strip.OnSelected = func(i int) {
		p.activate(tab.ID(i))
		p.render()
	}
	p.finder = newFinder(s, p.page, p.relayout)

	body := kit.Stack()
	for _, t := range p.tabs {
		page := t.Page()
		body.Add(page.Content)
		page.View.OnRune = p.TypedRune
		page.View.OnKey = func(key *fyne.KeyEvent) {
			if key.Name == fyne.KeyEscape && p.finder.Visible() {
				p.finder.close()
			} else {
				kit.PassKey(page.View, key)
			}
		}
	}
	return body
}

// page returns the tab on screen.
func (p *Pane) page() tab.Page { return p.tabs[p.strip.Selected()].Page() }

// changesSeen is told of changes that reach the task's newest work, once they are on screen.
func (p *Pane) changesSeen(c task.Changes, whole bool) {
	if !p.task.State.Active() {
		p.task.MarkSeen(p.changes.Part(), c.To)
	}
	if c.To != p.commands.Tree {
		p.commands.Reload()
	}
	if whole && p.task.Linked == nil {
		p.task.Visit().Stat = &c.Stat
	}
	p.render()
}

// SelectTab shows a tab. Just after Open, it chooses the tab that the task opens on.
func (p *Pane) SelectTab(id tab.ID) {
	switch {
	case p.task.Wanted == "":
	case !p.task.Showing():
		p.task.VisitOf(p.task.Wanted).Tab = id
	case int(id) == p.strip.Selected():
		p.activate(id)
	default:
		p.strip.Select(int(id))
	}
}

// activate shows one tab, or none, and takes the keyboard along if a tab had it.
func (p *Pane) activate(id tab.ID) {
	canvas := kit.CanvasOf(p)
	hadKeyboard := false
	for i, t := range p.tabs {
		page := t.Page()
		if canvas != nil && canvas.Focused() == page.View {
			hadKeyboard = true
		}
		kit.SetVisible(page.Content, tab.ID(i) == id)
		t.SetActive(tab.ID(i) == id)
	}
	p.commands.SetWatched(id == tab.Evidence || id == tab.Run)
	if id == tab.None {
		return
	}
	p.task.Visit().Tab = id
	p.finder.retarget()
	if hadKeyboard {
		p.page().View.Focus()
	}
}

func (p *Pane) renderStrip() {
	t := p.task
	p.strip.SetName(int(tab.Changes), counted("Changes", t.Changed().Files))
	p.strip.SetName(int(tab.Messages), counted("Messages", t.Mail.ForUser))
	hasSession := t.Live || t.Session
	p.strip.SetHidden(int(tab.Live), !hasSession)
	if !hasSession && t.Tab() == tab.Live {
		p.SelectTab(tab.Conversation)
	}
}

func counted(name string, count int) string {
	if count == 0 {
		return name
	}
	return fmt.Sprint(name, " ", count)
}

func (p *Pane) renderTabs() {
	if !p.task.Showing() {
		return
	}
	for _, t := range p.tabs {
		t.Render()
	}
}
