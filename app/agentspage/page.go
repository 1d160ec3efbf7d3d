// Package agentspage shows each coding CLI, what its last check found, its
// accounts and its quota.
package agentspage

import (
	"context"

	"fyne.io/fyne/v2"

	"drover/app/host"
	"drover/app/kit"
	"drover/app/session"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// Page is the Agents page.
type Page struct {
	kit.Stage
	frame
	cards  map[task.AgentID]*card
	list   *fyne.Container
	inView bool
}

// New returns a page that follows the session.
func New(s *session.Session, h host.Host) *Page {
	p := &Page{list: kit.Column(8, kit.NewVacancy(theme.IconAgents, kit.AwaitingEngine).Container)}
	p.frame = frame{session: s, host: h, refresh: p.relayout, reveal: p.scrollTo}
	p.Extend(p, kit.Overview("Agents", "Drover runs the coding CLIs on this computer. Installed does not mean signed in: access is proven when a task starts.",
		kit.NewButton("Check agents", kit.Primary, p.CheckAll), p.list, newCustomForm(p.frame).Container, newFolders(p.frame).Container))
	s.OnAgents(p.update)
	return p
}

func (p *Page) relayout() {
	if p.inView {
		p.Refresh()
	}
}

func (p *Page) scrollTo(part fyne.CanvasObject) {
	// Wrapped text learns its height in one layout, and the page its own in the next.
	p.relayout()
	kit.Reveal(part)
}

// SetInView tells the page whether it is the one on screen. Quotas are read only then.
func (p *Page) SetInView(inView bool) {
	if inView != p.inView {
		p.inView = inView
		p.update()
	}
}

// CheckAll checks every agent anew, in the background.
func (p *Page) CheckAll() {
	session.Do(p.session, nil, func(ctx context.Context, c *api.Client) error { return c.CheckAgents(ctx) }, p.session.Report)
}

// AddAccount opens the form for a new account of an agent.
func (p *Page) AddAccount(id task.AgentID) {
	if c := p.cards[id]; c != nil {
		c.addAccount()
	}
}

// Row returns the part of the page that is about one agent.
func (p *Page) Row(id task.AgentID) fyne.CanvasObject { return p.cards[id].Container }

func (p *Page) update() {
	if len(p.session.Agents()) == 0 {
		return
	}
	known := p.cards
	p.cards = map[task.AgentID]*card{}
	p.list.Objects = nil
	for _, agent := range p.session.Agents() {
		c := known[agent.ID]
		if c == nil {
			c = newCard(p.frame, agent)
		}
		c.show(agent)
		c.quota.follow(agent, p.inView)
		p.cards[agent.ID] = c
		p.list.Objects = append(p.list.Objects, c.Container)
	}
	p.relayout()
}
