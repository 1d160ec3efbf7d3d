// Package grantlist shows what the agents of a task or a project may do without asking, and takes it back.
package grantlist

import (
	"context"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// shownTarget is how many characters of a command or a path a row shows.
const shownTarget = 300

var code = kit.Style{Size: theme.SizeSecondary, Color: theme.Text, Font: fyne.TextStyle{Monospace: true}}

// List has a row for each grant.
type List struct {
	*fyne.Container
	session *session.Session
	refresh func()
	query   api.GrantQuery
	loading session.Latest
	remark  *kit.Paragraph
	problem *kit.Paragraph
	rows    *fyne.Container
}

// New returns a list of nothing yet. refresh lays out again what holds it.
func New(s *session.Session, refresh func()) *List {
	l := &List{session: s, refresh: refresh, remark: kit.NewParagraph("", kit.Secondary), problem: kit.Problem(), rows: kit.Column(8)}
	l.Container = kit.Column(8, l.remark, l.problem, l.rows)
	return l
}

// Open shows the grants of a task or a project, and reads them anew.
func (l *List) Open(q api.GrantQuery) {
	if q != l.query {
		l.rows.Objects = nil
		l.remark.Text = "Reading…"
		l.problem.Say("")
	}
	l.query = q
	session.Call(l.session, &l.loading, func(ctx context.Context, client *api.Client) ([]api.HeldGrant, error) {
		return client.Grants(ctx, q)
	}, l.show)
}

func (l *List) show(grants []api.HeldGrant, err error) {
	switch {
	case err != nil:
		l.remark.Text = err.Error()
	case len(grants) == 0:
		l.remark.Text = "Nothing yet. When an agent asks for permission, you can allow it for the task or always for the project. The project's set-up and checks need no permission."
	default:
		l.remark.Text = "Agents may do these without asking."
	}
	if err == nil {
		l.remark.Text += " Hosts and paths that you allowed for a project are in its settings, under Sandbox."
	}
	l.rows.Objects = nil
	for _, g := range grants {
		l.rows.Objects = append(l.rows.Objects, l.row(g))
	}
	// A paragraph learns its height only once it has been laid out.
	l.Refresh()
	l.refresh()
}

func (l *List) row(g api.HeldGrant) fyne.CanvasObject {
	scope := "In this task"
	if g.Project != "" {
		scope = "Always in " + task.OneLine(g.Holder, 40)
	} else if g.Attempt != 0 {
		scope = "In this turn"
	}
	words := kit.Column(0, kit.NewParagraph(scope+" · "+g.Covers(), kit.Secondary))
	if g.Target != "" {
		words.Add(kit.NewLabel(task.OneLine(g.Exact(), shownTarget), code))
	}
	return kit.Row(8, kit.Grow(words), kit.NewButton("Take back", kit.Plain, func() { l.revoke(g.ID) }))
}

func (l *List) revoke(id string) {
	session.Call(l.session, nil, func(ctx context.Context, client *api.Client) (api.HeldGrant, error) {
		return client.RevokeGrant(ctx, id)
	}, func(_ api.HeldGrant, err error) {
		l.problem.Report(err)
		l.Open(l.query)
	})
}
