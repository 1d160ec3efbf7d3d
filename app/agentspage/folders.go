package agentspage

import (
	"context"
	"runtime"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/theme"
	"drover/convoy/api"
)

// folders shows where agents are looked for, and adds to that.
type folders struct {
	*fyne.Container
	frame
	toggle            *kit.Button
	card              kit.Card
	extra             *fyne.Container
	path              *kit.Field
	searched, outcome *kit.Paragraph
	problem           *kit.Paragraph
	importing         *progress
	loading, changing session.Latest
}

func newFolders(f frame) *folders {
	d := &folders{
		frame: f, extra: kit.Column(4), problem: kit.Problem(), importing: newProgress(f.refresh),
		searched: kit.NewParagraph("", kit.Secondary), outcome: kit.NewParagraph("", kit.Secondary.In(theme.Text)),
	}
	d.searched.MaxLines = 60
	d.outcome.Hidden = true
	d.extra.Hidden = true
	d.path = f.draft("agent/folder", "A folder that holds a CLI, or a tool that one needs", d.add)
	d.toggle = kit.NewButton("Where Drover looks", kit.Link, func() {
		d.card.Hidden = !d.card.Hidden
		d.toggle.Icon = theme.IconRight
		if d.card.Visible() {
			d.toggle.Icon = theme.IconDown
			d.load()
		}
		f.refresh()
	})
	d.toggle.Icon = theme.IconRight
	shell := kit.Row(12, kit.NewButton("Import from my shell", kit.Plain, d.importShell),
		kit.NewParagraph("Runs your login shell once, and takes its PATH and its proxy, certificate and cloud variables.", kit.Secondary))
	shell.Hidden = runtime.GOOS == "windows"
	d.card = kit.NewCard(kit.Pad(kit.Column(12,
		labelled("Your folders", d.extra, kit.Row(8, kit.Grow(d.path), kit.NewButton("Add folder", kit.Plain, d.add)),
			shell, d.importing.Container, d.outcome, d.problem),
		kit.NewLine(), labelled("Searched, in order", kit.Pad(d.searched, 7, 0, 0, 0))), 4, 0, 4, 0))
	d.card.Hide()
	d.Container = kit.Column(8, kit.Row(0, d.toggle), d.card.Container)
	return d
}

func (d *folders) load() {
	var searched []string
	session.Call(d.session, &d.loading, func(ctx context.Context, c *api.Client) (_ api.Settings, err error) {
		if searched, err = c.SearchFolders(ctx); err != nil {
			return api.Settings{}, err
		}
		return c.Settings(ctx)
	}, func(settings api.Settings, err error) {
		if err != nil {
			d.say(d.problem, err)
			return
		}
		d.extra.Objects = nil
		d.extra.Hidden = len(settings.ExtraPath) == 0
		for _, folder := range settings.ExtraPath {
			remove := kit.NewButton("Remove", kit.Link, func() {
				d.change(func(all []string) []string { return slices.DeleteFunc(all, func(f string) bool { return f == folder }) }, func() {})
			})
			d.extra.Add(inset(kit.Row(8, kit.NewParagraph(d.host.Short(folder), kit.Body), remove)))
		}
		d.searched.Text = d.list(searched, " · ")
		d.refresh()
		if d.card.Visible() {
			d.reveal(d.Container)
		}
	})
}

func (d *folders) list(paths []string, between string) string {
	var short []string
	for _, path := range paths {
		short = append(short, d.host.Short(path))
	}
	return strings.Join(short, between)
}

func (d *folders) add() {
	if folder := d.host.Path(d.path.Text); folder != "" {
		d.change(func(all []string) []string { return append(all, folder) }, func() { d.path.SetText("") })
	}
}

// change edits the engine's own list, one edit at a time, so that none is lost.
func (d *folders) change(edit func([]string) []string, done func()) {
	if d.changing.Busy() {
		return
	}
	d.outcome.Say("")
	session.Do(d.session, &d.changing, func(ctx context.Context, c *api.Client) error {
		settings, err := c.Settings(ctx)
		if err != nil {
			return err
		}
		settings.ExtraPath = edit(append([]string{}, settings.ExtraPath...))
		return c.SetSettings(ctx, settings)
	}, func(err error) {
		d.say(d.problem, err)
		if err == nil {
			done()
			d.load()
		}
	})
}

func (d *folders) importShell() {
	if d.importing.Busy() {
		return
	}
	d.outcome.Say("")
	d.importing.start("Waiting for your shell…")
	session.Call(d.session, &d.importing.Latest, func(ctx context.Context, c *api.Client) (api.ShellImport, error) {
		return c.ImportShell(ctx)
	}, func(imported api.ShellImport, err error) {
		d.importing.stop()
		if err == nil {
			d.outcome.Say(imported.String())
		}
		d.say(d.problem, err)
		d.load()
	})
	d.say(d.problem, nil)
}
