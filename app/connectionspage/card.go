package connectionspage

import (
	"context"
	"errors"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/convoy/api"
	"drover/convoy/task"
)

// maxListed bounds the tools that a card draws.
const maxListed = 200

// card is one connection.
type card struct {
	kit.Card
	page       *Page
	connection task.Connection
	testing    session.Latest
	// offered is what the last test found.
	offered []task.ConnectionTool

	name                   *kit.Label
	status                 *kit.Status
	server, secrets        *kit.Paragraph
	problem                *kit.Paragraph
	noProjects, aboutTools *kit.Paragraph
	test                   *kit.Button
	projects, tools        *ticks
	form                   *form
	body                   *fyne.Container
}

func newCard(p *Page) *card {
	c := &card{
		page: p, name: kit.NewLabel("", kit.Subtitle), status: kit.NewStatus(kit.MarkIdle, "Not tested"), problem: kit.Problem(),
		server: kit.NewParagraph("", kit.Secondary), secrets: kit.NewParagraph("", kit.Secondary),
		noProjects: kit.NewParagraph("Add a project, and tick it here.", kit.Secondary), aboutTools: kit.NewParagraph("", kit.Secondary),
	}
	c.test = kit.NewButton("Test", kit.Plain, c.toggleTest)
	c.projects = newTicks(kit.Flow(0), c.choose)
	c.tools = newTicks(kit.Column(0), c.grant)
	c.form = newForm(p, func() {
		c.body.Hidden = c.form.Visible()
		p.Refresh()
	})
	c.form.save.Kind = kit.Plain
	edit := kit.NewButton("Edit", kit.Plain, func() {
		if c.form.Hidden {
			c.form.open(c.connection)
		}
		c.form.config.Focus()
	})
	c.body = kit.Column(2, c.server, c.secrets, kit.Pad(kit.NewLine(), 6, 0, 4, 0),
		labelled("Projects", onRow(c.noProjects), c.projects.Container), labelled("Tools", onRow(c.aboutTools), c.tools.Container))
	c.Card = kit.NewCard(kit.Column(4,
		kit.Row(8, c.name, kit.Pad(c.status, 0, 8, 0, 0), c.test, edit, kit.NewButton("Remove", kit.Plain, c.confirmRemoval)), c.problem, c.body, c.form.Container))
	return c
}

// onRow makes something as tall as a box to tick, so that the two line up.
func onRow(object fyne.CanvasObject) *fyne.Container { return kit.Pad(object, 6, 0, 6, 0) }

func labelled(name string, parts ...fyne.CanvasObject) *fyne.Container {
	return kit.Labelled(name, 76, kit.Column(0, parts...))
}

func (c *card) show(connection task.Connection) {
	c.connection = connection
	c.name.Text = connection.Name
	c.server.Text = task.OneLine(connection.Summary(), 600)
	c.secrets.Say("")
	if len(connection.Env)+len(connection.Headers) > 0 {
		c.secrets.Say("In the system keychain: " + strings.Join(slices.Concat(connection.Env, connection.Headers), ", "))
	}
	var projects, tools []tick
	for _, project := range c.page.session.Projects() {
		projects = append(projects, tick{key: string(project.ID), label: project.Name, on: slices.Contains(connection.Projects, project.ID)})
	}
	for _, tool := range c.offered[:min(len(c.offered), maxListed)] {
		tools = append(tools, tick{key: tool.Name, label: tool.Name, remark: tool.Description, on: slices.Contains(connection.Allowed, tool.Name)})
	}
	for _, name := range connection.Allowed {
		if !slices.ContainsFunc(tools, func(t tick) bool { return t.key == name }) {
			tools = append(tools, tick{key: name, label: name, on: true})
		}
	}
	c.projects.show(projects)
	c.tools.show(tools)
	c.noProjects.Hidden = len(projects) > 0
	c.aboutTools.Text = "Tick a tool to let it be called without asking. You are asked before any other."
	switch {
	case len(tools) == 0:
		c.aboutTools.Text = "You are asked before every call. Test the connection to see its tools."
	case len(c.offered) > maxListed:
		c.aboutTools.Text += " Only the first 200 are shown; `drover mcp test` lists them all."
	}
}

func (c *card) toggleTest() {
	if c.testing.Busy() {
		c.testing.Cancel()
		c.tested(kit.MarkIdle, "Not tested", nil)
		return
	}
	name := c.connection.Name
	session.Call(c.page.session, &c.testing, func(ctx context.Context, client *api.Client) (api.ConnectionTest, error) {
		return client.TestConnection(ctx, name)
	}, func(test api.ConnectionTest, err error) {
		c.offered = test.Tools
		c.show(c.connection)
		if err != nil {
			c.tested(kit.MarkProblem, "Failed", err)
		} else {
			c.tested(kit.MarkOK, "Works · "+task.Count(len(test.Tools), "tool"), nil)
		}
	})
	c.tested(kit.MarkWorking, "Testing…", nil)
}

func (c *card) tested(mark kit.Mark, word string, err error) {
	c.test.Text = "Test"
	if c.testing.Busy() {
		c.test.Text = "Cancel"
	}
	c.status.Set(mark, word)
	c.page.say(c.problem, err)
}

// change reads the page anew, so that a tick that was refused does not stay.
func (c *card) change(work func(context.Context, *api.Client) (task.Connection, error)) {
	session.Call(c.page.session, nil, work, func(_ task.Connection, err error) {
		if err != nil {
			c.page.say(c.problem, err)
		}
		c.page.load()
	})
}

func (c *card) choose(project string, selected bool) {
	name := c.connection.Name
	c.change(func(ctx context.Context, client *api.Client) (task.Connection, error) {
		return client.SelectConnection(ctx, name, api.ConnectionChoice{Project: task.ProjectID(project), Selected: selected})
	})
}

func (c *card) grant(tool string, allowed bool) {
	seen := c.connection
	c.change(func(ctx context.Context, client *api.Client) (task.Connection, error) {
		return client.GrantTools(ctx, seen.Name, api.ToolGrant{ID: seen.ID, Tools: []string{tool}, Allowed: allowed})
	})
}

func (c *card) confirmRemoval() {
	kit.Confirm(kit.CanvasOf(c.test), "Remove "+c.connection.Name+"?",
		"Its secrets are deleted from the keychain, which cannot be undone. Tasks that are running lose its tools.",
		kit.NewButton("Remove connection", kit.Danger, func() { c.remove(api.ConnectionRemoval{}) }))
}

func (c *card) remove(how api.ConnectionRemoval) {
	name := c.connection.Name
	session.Call(c.page.session, nil, func(ctx context.Context, client *api.Client) (task.Connection, error) {
		return client.RemoveConnection(ctx, name, how)
	}, func(_ task.Connection, err error) {
		if refusal, ok := errors.AsType[*task.Refusal](err); ok && refusal.Confirm != "" && kit.CanvasOf(c.test) != nil {
			kit.Confirm(kit.CanvasOf(c.test), "Remove "+name+", and leave its secrets?", refusal.Message,
				kit.NewButton("Remove anyway", kit.Danger, func() { c.remove(api.ConnectionRemoval{LeaveSecrets: true}) }))
			return
		}
		c.page.say(c.problem, err)
		c.page.load()
	})
}
