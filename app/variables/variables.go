// Package variables shows and changes environment variables: a project's, or those that all projects share.
package variables

import (
	"context"
	"runtime"
	"strings"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/convoy/api"
	"drover/convoy/task"
)

// nameWidth has room for a name such as AWS_SECRET_ACCESS_KEY.
const nameWidth = 220

// Editor is a list of variables, with a row to add one. Each change is saved at once.
type Editor struct {
	*fyne.Container
	session *session.Session
	refresh func()
	project task.ProjectID

	loading, saving  session.Latest
	list             *fyne.Container
	name, value      *kit.Field
	secret           *kit.Check
	add              *kit.Button
	outcome, problem *kit.Paragraph
}

// New returns an editor that shows nothing yet. remark says who gets the variables, and refresh lays the page out again.
func New(s *session.Session, remark string, refresh func()) *Editor {
	e := &Editor{
		session: s, refresh: refresh, list: kit.Column(2), name: kit.NewField("NAME"), value: kit.NewField("Value"),
		outcome: kit.NewParagraph("", kit.Secondary), problem: kit.Problem(),
	}
	e.secret = kit.NewCheck("Secret", func(secret bool) {
		e.value.Password = secret
		e.value.Refresh()
	})
	e.add = kit.NewButton("Set variable", kit.Plain, e.set)
	e.name.OnSubmitted = func(string) { kit.Focus(e.value) }
	e.value.OnSubmitted = func(string) { e.set() }
	e.list.Hide()
	e.outcome.Say("")
	e.Container = kit.Column(8, kit.NewParagraph(remark, kit.Secondary), e.list,
		kit.Row(8, kit.Width(nameWidth, e.name), kit.Grow(e.value), kit.Width(76, e.secret), e.add), e.outcome, e.problem)
	return e
}

// OfferImport adds a button that takes the shared variables from the login shell.
func (e *Editor) OfferImport() {
	if runtime.GOOS == "windows" {
		return
	}
	e.Add(kit.Row(12, kit.NewButton("Import from my shell", kit.Plain, e.importShell),
		kit.NewParagraph("Runs your login shell once, and takes its PATH and its proxy, certificate and cloud variables.", kit.Secondary)))
}

// Open shows a project's variables, or with "" the shared ones, and reads them anew.
func (e *Editor) Open(project task.ProjectID) {
	if project != e.project {
		e.saving.Cancel()
		e.clearForm()
		e.outcome.Say("")
		e.show([]task.Variable{}, nil)
	}
	e.project = project
	session.Call(e.session, &e.loading, func(ctx context.Context, c *api.Client) ([]task.Variable, error) {
		return c.Variables(ctx, project)
	}, e.show)
}

func (e *Editor) show(variables []task.Variable, err error) {
	defer e.refresh()
	e.problem.Report(err)
	if err != nil {
		return
	}
	e.list.Objects = nil
	for _, v := range variables {
		value := kit.NewLabel(task.OneLine(v.Value, 200), kit.Body)
		if v.Secret {
			value = kit.NewLabel("Kept in the keychain", kit.Secondary)
		}
		remove := kit.NewButton("Remove", kit.Link, func() { e.unset(v.Name) })
		e.list.Add(kit.Row(8, kit.Width(nameWidth, kit.NewLabel(v.Name, kit.Strong)), kit.Grow(value), remove))
	}
	e.list.Hidden = len(variables) == 0
}

func (e *Editor) clearForm() {
	e.name.SetText("")
	e.value.SetText("")
}

func (e *Editor) set() {
	project := e.project
	v := task.Variable{Name: e.name.Text, Value: e.value.Text, Secret: e.secret.Checked}
	if name, value, pasted := strings.Cut(v.Name, "="); pasted && v.Value == "" {
		v.Name = name
		v.Value = value
	}
	e.change("Saving…", func(ctx context.Context, c *api.Client) ([]task.Variable, error) {
		return c.SetVariable(ctx, project, v)
	}, e.clearForm)
}

func (e *Editor) unset(name string) {
	project := e.project
	e.change("Removing…", func(ctx context.Context, c *api.Client) ([]task.Variable, error) {
		return c.UnsetVariable(ctx, project, name)
	}, func() {})
}

func (e *Editor) importShell() {
	var imported api.ShellImport
	e.change("Waiting for your shell…", func(ctx context.Context, c *api.Client) (_ []task.Variable, err error) {
		if imported, err = c.ImportShell(ctx); err != nil {
			return nil, err
		}
		return c.Variables(ctx, "")
	}, func() { e.outcome.Say(imported.String()) })
}

// change makes one change at a time, and says meanwhile what it is doing: the keychain may take seconds.
func (e *Editor) change(doing string, work func(context.Context, *api.Client) ([]task.Variable, error), succeeded func()) {
	if e.saving.Busy() {
		return
	}
	e.loading.Cancel()
	e.outcome.Say(doing)
	e.problem.Say("")
	e.refresh()
	session.Call(e.session, &e.saving, work, func(variables []task.Variable, err error) {
		e.outcome.Say("")
		if err == nil {
			succeeded()
		}
		e.show(variables, err)
	})
}
