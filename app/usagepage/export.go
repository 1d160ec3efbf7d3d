package usagepage

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"

	"drover/app/host"
	"drover/app/kit"
	"drover/app/session"
	"drover/convoy/api"
)

// exporter saves a report as CSV. Its card asks for a path when the system's dialog cannot.
type exporter struct {
	kit.Card
	session *session.Session
	host    host.Host
	report  func() api.UsageReport
	refresh func()
	working session.Latest

	path          *kit.Field
	problem       *kit.Paragraph
	save, replace *kit.Button
	// opener stands in the page's header.
	opener *kit.Button
}

func newExporter(s *session.Session, h host.Host, report func() api.UsageReport, refresh func()) *exporter {
	e := &exporter{session: s, host: h, report: report, refresh: refresh, path: kit.NewField("The file's full path"), problem: kit.NewParagraph("", kit.Body)}
	e.opener = kit.NewButton("Export CSV…", kit.Primary, e.start)
	e.save = kit.NewButton("Save", kit.Primary, func() { e.write(e.host.Path(e.path.Text), false) })
	e.replace = kit.NewButton("Replace", kit.Danger, func() { e.write(e.host.Path(e.path.Text), true) })
	e.path.OnSubmitted = func(string) { e.save.OnTapped() }
	e.path.OnChanged = func(string) {
		if e.replace.Visible() {
			e.ask("Type where to save the file.")
		}
	}
	cancel := kit.NewButton("Cancel", kit.Quiet, func() {
		e.working.Cancel()
		e.close()
	})
	kit.OnEscape(cancel.OnTapped, e.path)
	e.Card = kit.NewCard(kit.Column(8, e.problem, kit.Row(8, kit.Grow(e.path), e.save, e.replace, cancel)))
	e.Hide()
	return e
}

func (e *exporter) start() {
	report := e.report()
	suggested := filepath.Join(e.host.Home, "drover-usage-"+report.From+"-to-"+report.To+".csv")
	session.Go(e.session, &e.working, func(ctx context.Context) (string, error) {
		return e.host.PickNewFile(ctx, "Export usage as CSV", suggested)
	}, func(path string, err error) {
		switch {
		case err != nil:
			if e.path.Text == "" {
				e.path.SetText(e.host.Short(suggested))
			}
			e.ask(err.Error())
			kit.Focus(e.path)
		case path != "":
			// The dialog has asked before naming a file that exists.
			e.write(path, true)
		}
	})
}

func (e *exporter) ask(why string) {
	e.problem.Text = why
	e.Hidden = false
	e.replace.Hidden = true
	e.save.Hidden = false
	e.opener.Kind = kit.Plain
	e.refresh()
}

func (e *exporter) putAway() {
	e.Hidden = true
	e.opener.Kind = kit.Primary
}

func (e *exporter) close() {
	e.putAway()
	e.path.Text = ""
	e.refresh()
	kit.HandFocus(e.opener)
}

func (e *exporter) write(path string, replace bool) {
	if !filepath.IsAbs(path) {
		e.ask("Give the file's full path, such as " + filepath.Join("~", "usage.csv") + ".")
		return
	}
	report := e.report()
	short := e.host.Short(path)
	session.Go(e.session, &e.working, func(context.Context) (struct{}, error) {
		return struct{}{}, e.host.WriteFile(path, report.CSV(), replace)
	}, func(_ struct{}, err error) {
		if err == nil {
			e.close()
			e.session.Toast(session.Toast{Text: "Saved " + short + "."})
			return
		}
		e.path.SetText(short)
		if !errors.Is(err, fs.ErrExist) || replace {
			e.ask(short + " was not saved (" + err.Error() + "); choose another place.")
			return
		}
		e.ask(short + " already exists; replace it, or type another name.")
		e.replace.Hidden = false
		e.save.Hidden = true
		e.refresh()
	})
}
