// Package digestpage shows every open task on one page: what needs the user, to
// be answered in place, and then what one button would merge.
package digestpage

import (
	"slices"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/taskpane/current"
	"drover/app/taskpane/steps"
	"drover/app/taskpane/tab"
	"drover/app/textview"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// margin is the space at the page's sides.
const margin = 28

// Page is the digest.
type Page struct {
	widget.BaseWidget
	session *session.Session
	feed    *Feed
	// newBatch leads to the first step of a night.
	newBatch func()
	// task and runner take the task pane's steps, on one item at a time.
	task   *current.Task
	runner *steps.Runner

	// digest is what the page shows, and so all that a merge may land.
	digest   api.Digest
	sections []*section
	sheet    *sheet
	// cursor is the key of the item that the keys act on. wanted is a task that it is to go to.
	cursor   string
	wanted   task.ID
	unfolded map[string]*fold
	heads    map[string]*head
	// needsChanged and mergeChanged are when a press last came to mean something else.
	needsChanged, mergeChanged time.Time
	// landing is nil unless a step on all tasks is under way. report is what became of the last.
	landing *landing
	report  []textview.Row

	header  header
	vacancy *kit.Vacancy
	view    *textview.View
	box     box
	hints   *kit.Label
	content *fyne.Container
}

// New returns a page that follows the feed while it is in view.
func New(s *session.Session, feed *Feed, newBatch func()) *Page {
	p := &Page{
		session: s, feed: feed, newBatch: newBatch, sheet: &sheet{}, unfolded: map[string]*fold{}, heads: map[string]*head{},
		vacancy: kit.NewVacancy(theme.IconDigest, kit.AwaitingEngine), view: textview.New(), hints: kit.NewLabel("", kit.Secondary),
	}
	p.ExtendBaseWidget(p)
	p.task = current.New(s, current.Frame{
		Render: p.render, TakeNews: func(api.Task) { feed.Reload() }, SelectTab: func(tab.ID) {},
		Canvas: func() fyne.Canvas { return kit.CanvasOf(p) },
	})
	p.runner = steps.NewRunner(steps.Parts{Session: s, Task: p.task})
	p.buildHeader()
	p.buildBox()
	p.view.Inset = fyne.NewSize(margin, 0)
	p.view.TakeKey = p.takeKey
	p.view.OnRune = p.TypedRune
	p.view.OnKey = func(key *fyne.KeyEvent) { kit.PassKey(p, key) }
	p.content = kit.Column(0,
		kit.Pad(p.header.Container, 16, margin, 4, margin), kit.Pad(p.vacancy.Container, 8, margin, 0, margin),
		kit.Grow(p.view), kit.NewLine(), kit.Pad(p.hints, 10, margin, 12, margin))
	feed.OnRead(func() {
		if feed.inView {
			p.show()
		}
	})
	s.OnTask(p.hearLanding)
	return p
}

// CreateRenderer implements fyne.Widget.
func (p *Page) CreateRenderer() fyne.WidgetRenderer { return widget.NewSimpleRenderer(p.content) }

// SetInView says whether the page is on screen. Each visit starts with every task in its own section.
func (p *Page) SetInView(inView bool) {
	p.feed.inView = inView
	p.box.key = ""
	if !inView {
		return
	}
	p.sections = nil
	if p.session.Connected() {
		p.feed.Reload()
	}
	p.show()
}

// show puts the feed's digest on the page.
func (p *Page) show() {
	d := p.feed.Digest
	sections := arrange(&d, p.sections)
	if p.boxHolds(sections) {
		return
	}
	if p.cursor != "" {
		p.noteChanges(&d)
	}
	p.digest = d
	p.sections = sections
	p.updateFolds()
	p.render()
	p.selectWanted()
}

// noteChanges records when the buttons of a page that was not empty come to mean something else.
func (p *Page) noteChanges(d *api.Digest) {
	before := asked(&p.digest)
	now := asked(d)
	// A need that is added at the end moves no other.
	if len(now) < len(before) || !slices.Equal(before, now[:len(before)]) {
		p.needsChanged = p.session.Now()
	}
	seen := map[api.ShownTask]bool{}
	for _, shown := range p.digest.Shown() {
		seen[shown] = true
	}
	if slices.ContainsFunc(d.Shown(), func(shown api.ShownTask) bool { return !seen[shown] }) {
		p.mergeChanged = p.session.Now()
	}
}

// render draws the sections, and keeps the viewport and the cursor on what they were on.
func (p *Page) render() {
	was := p.sheet
	p.sheet = p.newSheet()
	if p.sheet.block(p.cursor) == nil {
		p.cursor = p.sheet.heir(was, p.cursor)
	}
	if p.sheet.block(p.box.key) == nil {
		p.box.key = ""
	}
	for key := range p.heads {
		if p.sheet.block(key) == nil {
			p.dropHead(key)
		}
	}
	p.view.Replace(p.sheet, func(row int) int { return p.sheet.follow(was, row) })
	p.renderVacancy()
	p.renderHeader()
	p.showHints()
	p.content.Layout.Layout(p.content.Objects, p.content.Size())
}

func (p *Page) renderVacancy() {
	switch {
	case len(p.sections) > 0:
		p.vacancy.Hidden = true
		return
	case p.feed.Known:
		p.vacancy.Say("Nothing to review",
			"Hand Drover a list of tasks and walk away. This page then shows what needs you, and merges all that is proven.",
			"New batch from a list", p.newBatch)
	case p.feed.Problem != nil:
		p.vacancy.Fail(p.feed.Problem, p.session.Connected(), p.feed.Reload)
	}
	p.vacancy.Refresh()
}
