// Package taskpane is the frame around one task: its header, its banners, the
// strip of tabs and the composer. It loads the task and keeps its parts up to date.
//
// Each tab is a package below this one, and none of them imports the frame. They
// share the task through package current, and act on it through package steps.
package taskpane

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"drover/app/host"
	"drover/app/kit"
	"drover/app/session"
	"drover/app/taskpane/asking"
	"drover/app/taskpane/banner"
	"drover/app/taskpane/changes"
	"drover/app/taskpane/commands"
	"drover/app/taskpane/composer"
	"drover/app/taskpane/conversation"
	"drover/app/taskpane/current"
	"drover/app/taskpane/messages"
	"drover/app/taskpane/notice"
	"drover/app/taskpane/steps"
	"drover/app/taskpane/tab"
	"drover/convoy/api"
	"drover/convoy/task"
)

// Pane is the right-hand side of the window.
type Pane struct {
	widget.BaseWidget
	// OnShown is called when another task has come on screen.
	OnShown func()
	// OnSettings is asked to show the Settings page.
	OnSettings func()
	// OnNext is asked to show the next task that needs the user.
	OnNext func()
	// Host reads the paths that are typed in the pane.
	Host host.Host

	session  *session.Session
	task     *current.Task
	commands *commands.Feed
	steps    *steps.Runner

	loading session.Latest
	// outdated says that the task changed while its history was being fetched.
	outdated bool
	// earlyNews came while the task was first being fetched. A second fetch would not do,
	// since a copy that is stored no later, such as one with a new outlook, is passed over.
	earlyNews api.Task
	compact   bool

	notice  *notice.Notice
	content *fyne.Container
	header  *header
	family  *family

	status, outlook, remote, opinion, outcome *banner.Banner

	strip  *kit.Tabs
	finder *finder
	// tabs is indexed by tab.ID. The frame needs more of three of them.
	tabs         []tab.Tab
	conversation *conversation.Tab
	changes      *changes.Tab
	messages     *messages.Tab

	askCard  *asking.Card
	askPlace *fyne.Container
	composer *composer.Composer
}

// New returns a pane that shows no task.
func New(s *session.Session) *Pane {
	p := &Pane{
		OnShown: func() {}, session: s, family: newFamily(),
		status: banner.New(), outlook: banner.New(), remote: banner.New(), opinion: banner.New(), outcome: banner.New(),
	}
	p.ExtendBaseWidget(p)
	p.task = current.New(s, current.Frame{
		Render: p.render, TakeNews: p.update, SelectTab: p.SelectTab,
		Canvas: func() fyne.Canvas { return kit.CanvasOf(p) },
	})
	p.commands = commands.NewFeed(s, p.task, p.renderTabs)
	p.composer = composer.New(s, &p.Host, p.task)
	p.changes = changes.New(s)
	p.askCard = asking.New(s, p.task)
	p.steps = steps.NewRunner(steps.Parts{
		Session: s, Host: &p.Host, Task: p.task, Composer: p.composer, Changes: p.changes, Commands: p.commands,
		ShowSettings: func() { p.OnSettings() },
		ShowNextTask: func() { p.OnNext() },
	})
	p.header = newHeader(s, func() { kit.ShowMenu(p.header.more, p.steps.Menu()...) })
	p.header.edit.OnTapped = func() { p.steps.Do(steps.OpenEditor) }

	body := kit.Grow(p.buildTabs())
	top := kit.Column(8, p.header.Container, p.status, p.outlook, p.remote, p.opinion, p.family.Container, p.outcome)
	p.askPlace = kit.Pad(p.askCard, 8, tab.Margin, 12, tab.Margin)
	p.content = kit.Column(0,
		kit.Pad(top, 12, tab.Margin, 6, tab.Margin), kit.Pad(p.strip, 0, tab.Margin, 0, tab.Margin), kit.NewLine(),
		p.finder.Container, body, p.askPlace, p.composer.Container)
	p.makeRoom(body)
	p.notice = notice.Over(s, p.content)
	p.Open("")

	s.OnTask(p.update)
	s.OnConnected(p.reconnected)
	s.OnAgents(p.render)
	s.OnProjects(p.render)
	s.OnStatus(func() {
		if p.task.State == task.Merged {
			p.render() // Its next step depends on the other tasks.
		}
	})
	s.OnSecond(p.renderClocks)
	return p
}

// CreateRenderer implements fyne.Widget.
func (p *Pane) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(p.notice.Container)
}

// Title returns the title of the task on screen.
func (p *Pane) Title() string { return p.task.Title }

// SetCompact suits a narrow window: the file list becomes a drop-down, and the branch is left to the menu.
func (p *Pane) SetCompact(compact bool) {
	p.compact = compact
	p.changes.SetCompact(compact)
	p.render()
}

func (p *Pane) banners() []*banner.Banner {
	return []*banner.Banner{p.status, p.outlook, p.remote, p.opinion, p.outcome}
}

// render brings every part up to date with the task.
func (p *Pane) render() {
	t := p.task
	if !t.Showing() {
		return
	}
	p.header.edit.Hidden = !t.HasWorktree() || p.compact
	p.header.unconfined.Hidden = t.Mode != task.ModeFullUnconfined
	p.header.show(t.Title, p.facts(), p.steps.Next(), t.Visit().Doing)
	p.status.Set(p.statusMessage())
	p.outlook.Set(p.outlookMessage())
	p.remote.Set(p.remoteMessage())
	p.opinion.Set(p.opinionMessage())
	p.outcome.Set(t.Visit().Outcome)
	p.showFamily()
	p.renderStrip()
	p.renderTabs()
	for _, text := range p.askCard.TakeLeftovers() {
		p.composer.Append(text)
	}
	p.composer.Render()
	p.renderAsking()
	p.chooseMessageBox()
	p.relayout()
}

// renderClocks is called every second, and draws again only what shows a running time.
func (p *Pane) renderClocks() {
	t := p.task
	if t.Opinion != nil && t.Opinion.State.Active() {
		p.opinion.Set(p.opinionMessage())
	}
	if t.State.Active() {
		p.status.Set(p.statusMessage())
	}
	if t.State == task.Waiting && len(t.Requests) > 0 {
		p.renderAsking()
	}
}

func (p *Pane) renderAsking() {
	p.askCard.Render()
	kit.SetVisible(p.askPlace, p.askCard.Visible())
	// With two boxes, an answer would often go into the wrong one. But whoever stopped the turn may have something else to say.
	if p.askCard.Visible() && len(p.task.Questions) > 0 && p.task.State != task.Stopped {
		p.composer.HideIfUnused()
	}
}

// chooseMessageBox lets the box of the Messages tab take the composer's place.
// The keyboard must not stay in the one that has gone from sight.
func (p *Pane) chooseMessageBox() {
	hidden := p.messages.Prompt
	shown := p.composer.Prompt
	if p.messages.Active() {
		p.composer.Hide()
		hidden, shown = shown, hidden
	}
	if hidden.HasKeyboard() {
		shown.Focus()
	}
}

// relayout places the parts again without refreshing each one, as a
// container's Refresh would.
func (p *Pane) relayout() { p.content.Layout.Layout(p.content.Objects, p.content.Size()) }
