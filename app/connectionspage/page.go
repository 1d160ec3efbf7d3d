// Package connectionspage adds, tests, edits and removes MCP servers, and
// chooses the projects and the tools that they are open to.
package connectionspage

import (
	"context"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// Page is the Connections page.
type Page struct {
	kit.Stage
	session *session.Session
	loading session.Latest
	inView  bool

	add     *kit.Button
	form    *form
	vacancy *kit.Vacancy
	// cards are by id, so a connection that was replaced starts afresh.
	cards map[string]*card
	list  *fyne.Container
}

// New returns a page that reads nothing until it is in view.
func New(s *session.Session) *Page {
	p := &Page{session: s, vacancy: kit.NewVacancy(theme.IconPlug, "Reading the connections…"), list: kit.Column(8)}
	p.form = newForm(p, p.arrange)
	p.add = kit.NewButton("Add servers", kit.Primary, func() {
		p.form.open(task.Connection{})
		p.form.config.Focus()
	})
	p.Extend(p, kit.Overview("Connections", "MCP servers give agents more tools, in the projects that you tick. A tool runs only with your permission.",
		p.add, p.vacancy.Container, p.form.Container, p.list))
	s.OnProjects(p.load)
	return p
}

// SetInView tells the page whether it is the one on screen.
func (p *Page) SetInView(inView bool) {
	p.inView = inView
	p.load()
}

func (p *Page) load() {
	if !p.inView {
		return
	}
	session.Call(p.session, &p.loading, listConnections, func(all []task.Connection, err error) {
		p.vacancy.Hidden = true
		if err != nil {
			p.vacancy.Fail(err, p.session.Connected(), p.load)
			p.Refresh()
		} else {
			p.show(all)
		}
	})
}

func listConnections(ctx context.Context, c *api.Client) ([]task.Connection, error) {
	return c.Connections(ctx)
}

func (p *Page) show(all []task.Connection) {
	known := p.cards
	p.cards = map[string]*card{}
	p.list.Objects = nil
	for _, connection := range all {
		c := known[connection.ID]
		delete(known, connection.ID)
		if c == nil {
			c = newCard(p)
		}
		c.show(connection)
		p.cards[connection.ID] = c
		p.list.Objects = append(p.list.Objects, c.Container)
	}
	for _, gone := range known {
		gone.testing.Cancel()
	}
	if len(all) == 0 && p.form.Hidden {
		p.form.open(task.Connection{})
	}
	p.arrange()
}

func (p *Page) arrange() {
	p.add.Hidden = p.form.Visible()
	p.form.cancel.Hidden = len(p.cards) == 0
	p.Refresh()
}

// say shows an error in its place, or clears that place.
func (p *Page) say(place *kit.Paragraph, err error) {
	place.Report(err)
	p.Refresh()
}
