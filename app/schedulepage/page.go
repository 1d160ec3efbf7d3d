// Package schedulepage lists recurring work, and edits it.
package schedulepage

import (
	"context"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/theme"
	"drover/convoy/api"
)

// Page is the Schedules page: the list, or the editor in its place.
type Page struct {
	kit.Stage
	session    *session.Session
	addProject func()
	inView     bool
	loading    session.Reloader

	cards    map[string]*card
	list     *fyne.Container
	overview fyne.CanvasObject
	editor   *editor
	vacancy  *kit.Vacancy
}

// New returns the page. addProject leads to where a project is added.
func New(s *session.Session, addProject func()) *Page {
	p := &Page{session: s, addProject: addProject, list: kit.Column(8), vacancy: kit.NewVacancy(theme.IconClock, "Reading the schedules…")}
	p.overview = kit.Overview("Schedules", "Work that starts by the calendar, with this window open or not.",
		kit.NewButton("New schedule", kit.Primary, p.Add), p.vacancy.Container, p.list)
	p.Extend(p, p.overview)
	s.OnConnected(p.load)
	// The status is sent again whenever a schedule changes.
	s.OnStatus(p.load)
	return p
}

// SetInView tells the page whether it is the one on screen. It follows the engine only then.
func (p *Page) SetInView(inView bool) {
	if inView == p.inView {
		return
	}
	p.inView = inView
	if d, typed := savedDraft(p.session); inView && typed && !p.editing() {
		p.edit(d)
	}
	p.load()
}

// Add opens the editor on a new schedule, unless it is open already.
func (p *Page) Add() {
	if !p.editing() {
		p.edit(newDraft(p.session))
	}
}

// Send saves what is in the editor, if that is open.
func (p *Page) Send() {
	if p.editing() {
		p.editor.save()
	}
}

// Back cancels the editor, and reports whether it was open.
func (p *Page) Back() bool {
	open := p.editing()
	if open {
		p.editor.cancel()
	}
	return open
}

func (p *Page) editing() bool { return p.Screen() != p.overview }

func (p *Page) edit(d draft) {
	if p.editor == nil {
		p.editor = newEditor(p)
	}
	p.editor.open(d)
	p.Present(p.editor.view)
	p.editor.prompt.Focus()
}

func (p *Page) load() {
	if !p.inView {
		return
	}
	session.Reload(p.session, &p.loading, func(ctx context.Context, c *api.Client) ([]api.Schedule, error) { return c.Schedules(ctx) }, func(all []api.Schedule, err error) {
		if err != nil {
			p.vacancy.Fail(err, p.session.Connected(), p.load)
			p.overview.Refresh()
		} else {
			p.show(all)
		}
	})
}

func (p *Page) show(all []api.Schedule) {
	changed := len(all) != len(p.cards) || p.vacancy.Visible()
	cards := map[string]*card{}
	p.list.Objects = nil
	for _, s := range all {
		c := p.cards[s.ID]
		if c == nil {
			c = newCard(p)
		}
		changed = c.show(s) || changed
		cards[s.ID] = c
		p.list.Objects = append(p.list.Objects, c.Container)
	}
	p.cards = cards
	p.vacancy.Hidden = true
	if len(all) == 0 {
		p.vacancy.Say("No schedules yet.", "A schedule can update dependencies every week, or check the docs every night.", "Add a schedule", p.Add)
	}
	if changed {
		p.overview.Refresh()
	}
}
