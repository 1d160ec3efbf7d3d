package connectionspage

import (
	"context"
	"errors"
	"strings"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

const example = `Paste the usual JSON, or type an address or a command:
{"mcpServers": {"docs": {"command": "npx", "args": ["-y", "docs-server"], "env": {"API_KEY": "…"}}}}`

// form adds connections, or edits one. What is typed may hold secrets, so it is never a draft.
type form struct {
	*fyne.Container
	page *Page
	// toggled is told when the form opens or closes.
	toggled func()
	// editing is empty for new connections.
	editing string
	saving  session.Latest

	title                 *kit.Label
	name                  *kit.Field
	config                *kit.Prompt
	remark, problem       *kit.Paragraph
	save, replace, cancel *kit.Button
}

func newForm(p *Page, toggled func()) *form {
	f := &form{
		page: p, toggled: toggled, title: kit.NewLabel("Add MCP servers", kit.Subtitle),
		name: kit.NewField("Needed unless the JSON names its servers"), config: kit.NewPrompt(example, 8, nil),
		remark: kit.NewParagraph("", kit.Secondary), problem: kit.Problem(),
	}
	f.config.OnChanged = func(string) {
		if f.replace.Visible() {
			f.replace.Hide()
			p.say(f.problem, nil)
		}
	}
	f.name.OnChanged = f.config.OnChanged
	f.name.OnSubmitted = func(string) { f.submit(false) }
	f.save = kit.NewButton("", kit.Primary, func() { f.submit(false) })
	f.replace = kit.NewButton("Replace", kit.Plain, func() { f.submit(true) })
	f.cancel = kit.NewButton("Cancel", kit.Quiet, f.close)
	f.Container = kit.Stack(kit.NewBox(theme.Panel, theme.Line, theme.CardRadius), kit.Pad(kit.Column(8,
		f.title, f.config, kit.Row(12, kit.NewWord("Name", kit.Body), kit.Grow(f.name)), f.remark, f.problem,
		kit.Row(8, f.save, f.replace, f.cancel, f.save.Reason())), 12, 16, 12, 16))
	f.Hide()
	return f
}

// open shows the form for a connection, or for new ones if that is the zero value.
func (f *form) open(c task.Connection) {
	f.editing = c.Name
	f.Hidden = false
	f.replace.Hidden = true
	f.title.Hidden = c.Name != ""
	f.save.Text = "Add"
	f.remark.Text = "The values under env and headers go to the system keychain and nowhere else. No server is started until you test it, or an agent looks for a tool."
	f.name.SetText(c.Name)
	if c.Name != "" {
		f.config.SetText(c.Config(nil))
		f.save.Text = "Save"
		f.remark.Text = "Leave " + task.Kept + " to keep a value, or type a new one over it. A server that changes loses what you allowed it."
	}
	f.problem.Say("")
	f.toggled()
}

func (f *form) close() {
	f.saving.Cancel()
	f.save.SetDisabled("")
	f.config.SetText("")
	f.page.Enter()
	f.Hidden = true
	f.toggled()
}

func (f *form) submit(replace bool) {
	if f.saving.Busy() {
		return
	}
	s := f.page.session
	editing := f.editing
	request := api.NewConnections{Config: f.config.Text(), Name: f.name.Text, Replace: replace}
	f.save.SetDisabled("Saving. The keychain may ask you to unlock it…")
	session.Call(s, &f.saving, func(ctx context.Context, c *api.Client) (api.SavedConnections, error) {
		if editing != "" {
			return c.EditConnection(ctx, editing, api.ConnectionEdit{Config: request.Config, Name: request.Name})
		}
		return c.AddConnections(ctx, request)
	}, func(saved api.SavedConnections, err error) {
		refusal, refused := errors.AsType[*task.Refusal](err)
		f.replace.Hidden = !refused || refusal.Confirm == ""
		f.save.SetDisabled("")
		if err == nil {
			f.close()
			f.page.load()
			s.Toast(session.Toast{Text: strings.Join(append([]string{"Saved " + task.Count(len(saved.Connections), "connection") + "."}, saved.Notes...), " ")})
		}
		f.page.say(f.problem, err)
	})
	f.page.say(f.problem, nil)
}

// Send saves the form that has the keyboard.
func (p *Page) Send() {
	forms := []*form{p.form}
	for _, c := range p.cards {
		forms = append(forms, c.form)
	}
	for _, f := range forms {
		if c := kit.CanvasOf(f.name); f.Visible() && c != nil && (c.Focused() == f.name || c.Focused() == f.config.Input()) {
			f.submit(false)
		}
	}
}
