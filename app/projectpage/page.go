// Package projectpage shows and changes one project's settings.
package projectpage

import (
	"context"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"drover/app/connectionspage"
	"drover/app/grantlist"
	"drover/app/host"
	"drover/app/kit"
	"drover/app/session"
	"drover/app/theme"
	"drover/app/variables"
	"drover/convoy/api"
	"drover/convoy/task"
)

// Page is the settings of a project.
type Page struct {
	kit.Stage
	session *session.Session
	host    host.Host

	id task.ProjectID
	// project has no id until it has been read.
	project api.ProjectDetail
	saving  session.Latest
	// showing is set while fields are filled, which is no edit.
	showing bool

	title, path       *kit.Label
	save, revert      *kit.Button
	problem, warnings *kit.Paragraph
	questions         *Questions
	fields            []*field
	decisions         *decisions
	webhook           *webhook
	variables         *variables.Editor
	connections       *connectionspage.Choices
	grants            *grantlist.List
	bar, content      *fyne.Container
}

// New returns a page that shows no project yet.
func New(s *session.Session, h host.Host) *Page {
	p := &Page{
		session: s, host: h, title: kit.NewLabel("", kit.Title), path: kit.NewLabel("", kit.Secondary), problem: kit.Problem(),
		warnings: kit.NewParagraph("", kit.Secondary.In(theme.Warning)), questions: NewQuestions(s, h),
	}
	p.save = kit.NewButton("Save", kit.Primary, p.Save)
	p.revert = kit.NewButton("Undo changes", kit.Link, p.forgetEdits)
	p.questions.OnLoaded = p.show
	p.decisions = newDecisions(p.questions.decide)
	p.grants = grantlist.New(s, p.Refresh)
	p.connections = connectionspage.NewChoices(s, p.Refresh)
	p.variables = variables.New(s, "Tasks from this window or a schedule get these variables, and those of direnv or mise if you have allowed them in the checkout. "+
		"A task from the command line gets its shell's instead. A change is saved at once.", p.Refresh)
	p.bar = kit.Column(0, kit.Row(8, kit.Grow(p.title), kit.FlushRight(p.save.Reason()), p.revert, p.save), p.path)
	p.content = kit.Column(20, p.questions.Container, p.warnings,
		kit.Section("Checks", p.checkRows()...), kit.Section("Worktrees", p.worktreeRows()...), kit.Section("Sandbox", p.sandboxRows()...), kit.Section("New tasks", p.taskRows()...), p.decisions.Container)
	p.webhook = newWebhook(p)
	p.content.Add(kit.Section("Webhook", p.webhook.Container))
	p.content.Add(kit.Section("Permissions", p.grants.Container))
	p.content.Add(kit.Section("Environment", p.variables.Container))
	p.content.Add(kit.Section("MCP connections", p.connections.Container))
	p.content.Hide()
	// The bar stays put, so that Save and its refusal are always in sight.
	head := kit.Pad(kit.Centered(kit.FormWidth, kit.Column(8, p.bar, p.problem)), 16, 24, 12, 24)
	p.Extend(p, kit.Column(0, head, kit.NewLine(), kit.Grow(kit.Page(kit.FormWidth, p.content))))
	return p
}

// Open shows a project, and reads it anew.
func (p *Page) Open(id task.ProjectID) {
	p.variables.Open(id)
	p.connections.Open(id)
	p.grants.Open(api.GrantQuery{Project: id})
	if id == p.id {
		p.questions.Reload()
		return
	}
	p.saving.Cancel()
	p.webhook.reset()
	p.id = id
	p.project = api.ProjectDetail{}
	p.content.Hidden = true
	known, _ := p.session.Project(id)
	p.title.Text = known.Name
	p.path.Text = "Reading the repository…"
	p.problem.Say("")
	p.questions.Ask(id)
	p.allow()
	p.Refresh()
}

// draftMark begins every remembered edit, since an empty draft is no draft.
const draftMark = "="

func (p *Page) draftKey(f *field) string { return "project/" + string(p.id) + "/" + f.name }

func (p *Page) edited(f *field) (string, bool) {
	return strings.CutPrefix(p.session.Draft(p.draftKey(f)), draftMark)
}

func (p *Page) edit(f *field, text string) {
	if p.showing {
		return
	}
	if text == f.get(p.project.Settings) {
		p.session.SetDraft(p.draftKey(f), "")
	} else {
		p.session.SetDraft(p.draftKey(f), draftMark+text)
	}
	p.allow()
}

func (p *Page) forgetEdits() {
	for _, f := range p.fields {
		p.session.SetDraft(p.draftKey(f), "")
	}
	p.problem.Say("")
	p.show(p.project)
}

func (p *Page) show(project api.ProjectDetail) {
	p.project = project
	p.showing = true
	p.content.Hidden = false
	p.title.Text = project.Name
	p.path.Text = "Project settings · " + p.host.Short(project.Path)
	for _, f := range p.fields {
		text, edited := p.edited(f)
		if !edited {
			text = f.get(project.Settings)
		}
		if text != f.text() || text == "" {
			f.setText(text)
		}
		f.describe(project)
	}
	p.showing = false
	p.warnings.Say("")
	if !project.Missing {
		p.warnings.Say(strings.Join(project.Problems, "\n"))
	}
	p.decisions.show(project)
	p.webhook.show(project.Webhook)
	p.allow()
	p.Refresh()
}

func (p *Page) allow() {
	changed := slices.ContainsFunc(p.fields, func(f *field) bool {
		_, edited := p.edited(f)
		return edited
	})
	reason := ""
	if p.saving.Busy() {
		reason = "Saving…"
	} else if !changed || p.project.ID == "" {
		reason = "No changes to save."
	}
	p.revert.Hidden = reason != ""
	p.save.SetDisabled(reason)
	p.bar.Refresh()
}

// Save stores the fields that were edited. After a refusal the edits stay.
func (p *Page) Save() {
	if !p.save.Enabled() {
		return
	}
	id := p.id
	settings := p.project.Settings
	sent := map[*field]string{}
	for _, f := range p.fields {
		if text, edited := p.edited(f); edited {
			f.set(&settings, text)
			sent[f] = text
		}
	}
	session.Call(p.session, &p.saving, func(ctx context.Context, c *api.Client) (api.ProjectDetail, error) {
		return c.SetProjectSettings(ctx, id, settings)
	}, func(saved api.ProjectDetail, err error) {
		p.problem.Report(err)
		if err != nil {
			p.show(p.project)
			return
		}
		for f, text := range sent {
			if now, _ := p.edited(f); now == text {
				p.session.SetDraft(p.draftKey(f), "")
			}
		}
		p.questions.take(saved)
	})
	p.allow()
}
