// Package addproject adds a repository, or a folder of them, by dialog, drop or typed path, or takes the sample.
package addproject

import (
	"context"
	"path/filepath"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"drover/app/host"
	"drover/app/kit"
	"drover/app/session"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

const draftKey = "add-project"

// Form is the ways to add a project.
type Form struct {
	widget.BaseWidget
	session *session.Session
	host    host.Host
	added   func(project task.Project, prompt string)
	working session.Latest

	path                        *kit.Field
	browse, sample, add, cancel *kit.Button
	progress                    *kit.Label
	problem                     *kit.Paragraph
	several                     several
}

// New returns the form. added is told the project and, for the sample, a task to try.
func New(s *session.Session, h host.Host, added func(project task.Project, prompt string)) *Form {
	f := &Form{
		session: s, host: h, added: added, problem: kit.Problem(), progress: kit.NewLabel("", kit.Secondary),
		path: kit.NewField("Or paste a path, or drop a folder on this window"),
	}
	f.browse = kit.NewButton("Choose a folder…", kit.Primary, f.pick)
	f.sample = kit.NewButton("Try the sample", kit.Plain, f.TakeSample)
	f.add = kit.NewButton("Add", kit.Plain, f.Submit)
	f.cancel = kit.NewButton("Cancel", kit.Link, func() {
		f.working.Cancel()
		f.show("", nil)
	})
	f.makeSeveral()
	f.browse.Icon = theme.IconFolder
	f.path.Text = s.Draft(draftKey)
	f.path.OnChanged = func(text string) {
		s.SetDraft(draftKey, text)
		f.several.found = nil
		f.show(f.progress.Text, nil)
	}
	f.path.OnSubmitted = func(string) { f.Submit() }
	f.ExtendBaseWidget(f)
	s.OnAgents(func() {
		f.emphasise()
		f.Refresh()
	})
	f.show("", nil)
	return f
}

// CreateRenderer implements fyne.Widget.
func (f *Form) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(kit.Column(8,
		kit.Row(8, f.browse, f.sample, f.progress, f.cancel), kit.Row(8, kit.Grow(f.path), f.add), f.problem, f.several.card.Container))
}

// Focus gives the path field the keyboard.
func (f *Form) Focus(c fyne.Canvas) { c.Focus(f.path) }

// Unfocus takes the keyboard from the path field, if it has it.
func (f *Form) Unfocus() {
	if c := kit.CanvasOf(f); c != nil && c.Focused() == f.path {
		c.Unfocus()
	}
}

// emphasise picks the next sensible step: without a real agent, that is the sample.
func (f *Form) emphasise() {
	f.browse.Kind = kit.Plain
	f.sample.Kind = kit.Plain
	f.add.Kind = kit.Plain
	_, hasAgent := f.session.RealAgent()
	switch {
	case len(f.several.found) > 0:
		// The list has the primary button.
	case f.path.Text != "":
		f.add.Kind = kit.Primary
	case hasAgent || len(f.session.Projects()) > 0:
		f.browse.Kind = kit.Primary
	case len(f.session.Agents()) > 0:
		f.sample.Kind = kit.Primary
	}
}

func (f *Form) show(progress string, err error) {
	f.progress.Text = progress
	f.cancel.Hidden = progress == ""
	f.several.card.Hidden = len(f.several.found) == 0
	f.problem.Say("")
	if err != nil {
		f.problem.Say(err.Error())
	}
	f.emphasise()
	f.Refresh()
}

func (f *Form) pick() {
	f.show("Waiting for the folder dialog…", nil)
	session.Go(f.session, &f.working, func(ctx context.Context) (string, error) {
		return f.host.PickFolder(ctx, "Choose a Git repository, or a folder of them")
	}, func(path string, err error) {
		f.show("", err)
		if err != nil {
			kit.Focus(f.path)
		} else if path != "" {
			f.Add(path)
		}
	})
}

// Add adds the repository at path. If that is refused, the path stays in the field.
func (f *Form) Add(path string) {
	f.path.SetText(path)
	f.several.found = nil
	f.Submit()
}

// Submit adds the repository that the field names. For a folder of them it offers them all, and then adds those that are ticked.
func (f *Form) Submit() {
	if len(f.several.found) > 0 {
		f.addTicked()
		return
	}
	path := f.host.Path(f.path.Text)
	if !filepath.IsAbs(path) {
		f.show("", task.Refuse(task.CodeInvalid, "Give the folder's full path, such as %s, or choose it with the button.", filepath.Join("~", "code", "shop")))
		return
	}
	f.show("Reading the repository…", nil)
	type outcome struct {
		project task.Project
		inside  []string
	}
	session.Call(f.session, &f.working, func(ctx context.Context, c *api.Client) (o outcome, err error) {
		if o.inside, err = c.RepositoriesIn(ctx, path); err != nil || len(o.inside) > 0 {
			return o, err
		}
		o.project, err = c.AddProject(ctx, api.NewProject{Path: path})
		return o, err
	}, func(o outcome, err error) {
		f.show("", err)
		switch {
		case err != nil:
		case len(o.inside) > 0:
			f.offer(path, o.inside)
		default:
			f.path.SetText("")
			f.added(o.project, "")
		}
	})
}

// TakeSample adds the sample project.
func (f *Form) TakeSample() {
	f.show("Making the sample…", nil)
	session.Call(f.session, &f.working, func(ctx context.Context, c *api.Client) (api.Sample, error) {
		return c.AddSample(ctx)
	}, func(sample api.Sample, err error) {
		f.show("", err)
		if err == nil {
			f.added(sample.Project, sample.Prompt)
		}
	})
}
