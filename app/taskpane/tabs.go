package taskpane

import (
	"fmt"
	"slices"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/taskpane/changes"
	"drover/app/taskpane/conversation"
	"drover/app/textview"
	"drover/convoy/task"
)

const (
	noTab = iota - 1
	conversationTab
	changesTab
)

// page is what the pane needs of a tab.
type page struct {
	content fyne.CanvasObject
	view    *textview.View
	// setActive says whether the tab is on screen.
	setActive func(bool)
	// searched names what Find covers, when that is not everything.
	searched func() string
}

func (p *Pane) buildTabs() fyne.CanvasObject {
	s := p.session
	p.commands, p.run = &commandFeed{session: s, changed: p.showCommands}, newRunTab(p.openProject)
	p.conversation, p.changes, p.evidence, p.raw = conversation.New(s), changes.New(s), newEvidence(s, p.commands, p.openProject), newRaw(s)
	p.conversation.OnChanges = func(attempt int) {
		p.changes.SetScope(attempt)
		p.SelectTab(changesTab)
	}
	p.changes.OnOpen, p.changes.OnPart = p.open, p.render
	p.changes.OnSeen = func(c task.Changes, whole bool) {
		v := p.visit(p.task.ID)
		if !p.task.State.Active() {
			if v.seen == nil || v.seenAfter != p.task.Attempts {
				v.seen, v.seenAfter = map[string]string{}, p.task.Attempts
			}
			v.seen[p.changes.Part()] = c.To
		}
		if c.To != p.commands.Tree {
			p.commands.reload()
		}
		if whole && p.task.Linked == nil {
			v.stat = &c.Stat
		}
		p.render()
	}
	loaded := func(partial func() bool) func() string {
		return func() string {
			if partial() {
				return "in the loaded part"
			}
			return ""
		}
	}
	p.pages = []page{
		{p.conversation.Container, p.conversation.View, p.conversation.SetActive, loaded(p.conversation.Partial)},
		{p.changes.Container, p.changes.View, p.changes.SetActive, p.changes.Searched},
		{p.evidence.content, p.evidence.view, p.evidence.watcher(), func() string { return "" }},
		{p.raw.content, p.raw.View, p.raw.SetActive, loaded(p.raw.Partial)},
		{p.run.content, p.run.view, p.commands.watcher(), func() string { return "" }},
	}
	p.addMessagesTab()
	p.addSessionTab()
	p.finder = newFinder(s, func() page { return p.pages[p.tabs.Selected()] }, p.relayout)
	p.tabs = kit.NewTabs("Conversation", "Changes", "Evidence", "Raw output", "Run", "Messages", "Terminal")
	p.tabs.OnSelected = func(tab int) {
		p.activate(tab)
		p.render()
	}

	body := kit.Stack()
	for _, page := range p.pages {
		body.Add(page.content)
		page.view.OnRune = p.TypedRune
		page.view.OnKey = func(key *fyne.KeyEvent) {
			if key.Name == fyne.KeyEscape && p.finder.Visible() {
				p.finder.close()
			} else {
				kit.PassKey(page.view, key)
			}
		}
	}
	return body
}

// SelectTab shows a tab, counting from 0. Just after Open, it chooses the tab
// that the task opens on.
func (p *Pane) SelectTab(i int) {
	switch {
	case i < 0 || i >= len(p.pages) || p.wanted == "":
	case !p.showing():
		p.visit(p.wanted).tab = i
	case i == p.tabs.Selected():
		p.activate(i)
	default:
		p.tabs.Select(i)
	}
}

func (p *Pane) tabOf(view *textview.View) int {
	return slices.IndexFunc(p.pages, func(tab page) bool { return tab.view == view })
}

func (p *Pane) activate(tab int) {
	c := kit.CanvasOf(p)
	carryFocus := false
	for i, page := range p.pages {
		carryFocus = carryFocus || c != nil && c.Focused() == page.view
		kit.SetVisible(page.content, i == tab)
		page.setActive(i == tab)
	}
	if tab == noTab {
		return
	}
	p.visit(p.task.ID).tab = tab
	p.finder.retarget()
	if carryFocus {
		p.pages[tab].view.Focus()
	}
}

func (p *Pane) nameTabs() {
	name := "Changes"
	if files := p.stat().Files; files > 0 {
		name = fmt.Sprint(name, " ", files)
	}
	p.tabs.SetName(changesTab, name)
}
