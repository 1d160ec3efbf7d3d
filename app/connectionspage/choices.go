package connectionspage

import (
	"context"
	"slices"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/convoy/api"
	"drover/convoy/task"
)

// Choices is the part of a project's settings that selects its connections.
type Choices struct {
	*fyne.Container
	session *session.Session
	refresh func()
	project task.ProjectID
	loading session.Latest
	remark  *kit.Paragraph
	ticks   *ticks
}

// NewChoices returns choices for no project yet. refresh lays their page out again.
func NewChoices(s *session.Session, refresh func()) *Choices {
	c := &Choices{session: s, refresh: refresh, remark: kit.NewParagraph("", kit.Secondary)}
	c.ticks = newTicks(kit.Column(0), c.choose)
	c.Container = kit.Column(4, kit.Row(8, c.remark, kit.NewButton("Open Connections", kit.Link, func() { s.ShowConnections() })), c.ticks.Container)
	return c
}

// Open shows a project's choices, and reads them anew.
func (c *Choices) Open(project task.ProjectID) {
	if project != c.project {
		c.ticks.show(nil)
	}
	c.project = project
	session.Call(c.session, &c.loading, listConnections, func(all []task.Connection, err error) {
		var rows []tick
		for _, connection := range all {
			rows = append(rows, tick{key: connection.Name, label: connection.Name, remark: connection.Summary(), on: slices.Contains(connection.Projects, project)})
		}
		c.remark.Text = "Agents can find the tools of those that you tick. A tick takes effect at once."
		switch {
		case err != nil:
			c.remark.Text = err.Error()
		case len(all) == 0:
			c.remark.Text = "MCP servers give agents more tools. You have added none."
		}
		c.ticks.show(rows)
		c.refresh()
	})
}

func (c *Choices) choose(name string, selected bool) {
	choice := api.ConnectionChoice{Project: c.project, Selected: selected}
	session.Call(c.session, nil, func(ctx context.Context, client *api.Client) (task.Connection, error) {
		return client.SelectConnection(ctx, name, choice)
	}, func(_ task.Connection, err error) {
		c.session.Report(err)
		c.Open(c.project)
	})
}
