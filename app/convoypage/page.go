// Package convoypage starts convoys and races, and shows their results.
package convoypage

import (
	"context"
	"strings"

	"fyne.io/fyne/v2"

	"drover/app/host"
	"drover/app/kit"
	"drover/app/session"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// listed is how many convoys the page lists.
const listed = 100

// Page is the Convoys page. It shows one of its screens at a time.
type Page struct {
	kit.Stage
	session *session.Session
	host    host.Host
	inView  bool

	index   fyne.CanvasObject
	rows    *fyne.Container
	cards   map[task.ConvoyID]*card
	vacancy *kit.Vacancy
	listing session.Reloader

	form    *form
	results *results
}

// New returns the page.
func New(s *session.Session, h host.Host) *Page {
	p := &Page{session: s, host: h, rows: kit.Column(8), vacancy: kit.NewVacancy(theme.IconConvoy, "Reading the convoys…")}
	p.index = kit.Overview("Convoys", "One prompt to many projects, or a race between agents on one.",
		kit.NewButton("New convoy", kit.Primary, p.Compose), p.vacancy.Container, p.rows)
	p.Extend(p, p.index)
	p.results = newResults(p)
	s.OnConnected(p.load)
	s.OnStatus(func() {
		if p.showing(p.index) {
			p.list()
		}
	})
	return p
}

// SetInView tells the page whether it is the one on screen. It follows the engine only then.
func (p *Page) SetInView(inView bool) {
	p.inView = inView
	p.load()
}

// Compose shows the form for a new convoy.
func (p *Page) Compose() {
	if p.form == nil {
		p.form = newForm(p)
	}
	p.Present(p.form.screen)
	p.form.open()
}

// Open shows a convoy's results.
func (p *Page) Open(id task.ConvoyID) {
	p.Present(p.results.screen)
	p.results.open(id)
}

// Send takes the step that Ctrl+Enter means on this screen.
func (p *Page) Send() {
	switch {
	case p.showing(p.results.screen):
		p.results.followUp()
	case p.form != nil && p.showing(p.form.screen):
		p.form.check()
	case p.form != nil && p.showing(p.form.review.screen):
		p.form.review.start.Tapped(nil)
	}
}

// Step moves the keyboard through the table of results, and reports whether the key was for that.
func (p *Page) Step(key fyne.KeyName) bool {
	const pageRows = 8
	by := map[fyne.KeyName]int{fyne.KeyDown: 1, fyne.KeyUp: -1, fyne.KeyPageDown: pageRows, fyne.KeyPageUp: -pageRows}[key]
	if by == 0 || !p.showing(p.results.screen) {
		return false
	}
	p.results.step(by)
	return true
}

// Back goes up one screen, and reports whether there was one.
func (p *Page) Back() bool {
	switch {
	case p.showing(p.index):
		return false
	case p.showing(p.results.diffs.screen):
		p.Present(p.results.screen)
	case p.form != nil && p.showing(p.form.review.screen):
		p.Compose()
	default:
		p.Present(p.index)
		p.list()
	}
	return true
}

func (p *Page) backButton(text string) *kit.Button {
	return kit.NewButton(text, kit.Plain, func() { p.Back() })
}

func (p *Page) showing(screen fyne.CanvasObject) bool {
	return p.inView && p.Screen() == screen
}

func (p *Page) load() {
	switch {
	case p.showing(p.index):
		p.list()
	case p.results.inView():
		p.results.load(true)
	}
}

func (p *Page) list() {
	session.Reload(p.session, &p.listing, func(ctx context.Context, c *api.Client) ([]api.Convoy, error) {
		return c.Convoys(ctx, listed)
	}, func(convoys []api.Convoy, err error) {
		p.vacancy.Hidden = true
		switch {
		case err != nil:
			p.vacancy.Fail(err, p.session.Connected(), p.list)
		case len(convoys) == 0:
			p.vacancy.Say("No convoys yet.", "Make the same change in many repositories, or see which agent does a task best.", "Start a convoy", p.Compose)
		}
		known := p.cards
		p.cards = map[task.ConvoyID]*card{}
		p.rows.Objects = nil
		for _, convoy := range convoys {
			c := known[convoy.ID]
			if c == nil {
				c = newCard(func() { p.Open(convoy.ID) })
			}
			c.show(convoy, p.session.Now())
			p.cards[convoy.ID] = c
			p.rows.Objects = append(p.rows.Objects, c.Container)
		}
		p.index.Refresh()
	})
}

// frame lays out a screen that scrolls only in its growing part.
func frame(parts ...fyne.CanvasObject) *fyne.Container {
	return kit.Pad(kit.Centered(kit.ListWidth, kit.Column(10, parts...)), 16, 24, 16, 24)
}

// draftField returns a field whose text survives a restart.
func draftField(s *session.Session, key, placeholder string) *kit.Field {
	field := kit.NewField(placeholder)
	field.Text = s.Draft(key)
	field.OnChanged = func(text string) { s.SetDraft(key, text) }
	return field
}

// who names an agent with its account, model and effort.
func who(s *session.Session, o task.Options) string {
	if o.Account != "" {
		o.Account = "(" + o.Account + ")"
	}
	return strings.Join(strings.Fields(kit.Unconfined(s.AgentName(o.Agent), o.Mode)+" "+o.Account+" "+o.Model+" "+o.Effort), " ")
}
