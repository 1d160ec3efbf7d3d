package newtask

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

const schemaDraft = "new-task/schema"

// more is the folded part of the form: base, time limit and schema.
type more struct {
	session              *session.Session
	refresh              func()
	project              task.ProjectID
	agent                task.AgentID
	resolving, searching session.Latest

	toggle        *kit.Button
	card          kit.Card
	rows          *fyne.Container
	base, timeout *kit.Picker
	mcp           *kit.Picker
	schema        *kit.Field
	schemaRow     *fyne.Container
	// summary and warning show even while folded: the base commit should be no surprise.
	summary *kit.Label
	line    *fyne.Container
	warning *kit.Paragraph
}

func newMore(s *session.Session, refresh func()) *more {
	m := &more{session: s, refresh: refresh, summary: kit.NewLabel("", kit.Secondary), warning: kit.NewParagraph("", kit.Secondary)}
	m.warning.Hide()
	m.line = fact(theme.IconMerge, m.summary)
	m.line.Hide()
	m.base = kit.NewPicker("Current branch", func(string) { m.resolve() })
	m.base.Search = "Branch, tag or commit"
	m.base.Typed = true
	m.base.OnSearch = m.search
	m.timeout = kit.NewPicker("", m.rememberTimeout)
	m.timeout.Width = 200
	m.timeout.Options = kit.TimeLimits()
	setting := func(name string, picker *kit.Picker, remark string) *fyne.Container {
		return kit.Setting(name, kit.Width(160, picker), kit.NewParagraph(remark, kit.Secondary))
	}
	m.rows = kit.Column(8,
		setting("Start from", m.base, "Uncommitted changes are not included."),
		setting("Time limit", m.timeout, "Past it the agent is stopped, and its work is kept."))
	m.mcp = newToolAccess()
	m.rows.Add(setting("MCP tools", m.mcp, "How the agent meets the tools of this project's connections."))
	m.schema = kit.NewField("Paste one that the result must follow (optional)")
	m.schema.SetText(s.Draft(schemaDraft))
	m.schema.OnChanged = func(text string) { s.SetDraft(schemaDraft, text) }
	m.schemaRow = kit.Row(12, kit.Width(112, kit.NewLabel("JSON schema", kit.Body)), kit.Grow(m.schema))
	m.rows.Add(m.schemaRow)
	m.card = kit.NewCard(m.rows)
	m.card.Hide()
	m.toggle = kit.NewButton("More", kit.Quiet, func() {
		m.card.Hidden = !m.card.Hidden
		m.toggle.Trailing = theme.IconDown
		if m.card.Visible() {
			m.toggle.Trailing = theme.IconUp
		}
		refresh()
	})
	m.toggle.Trailing = theme.IconDown
	return m
}

func (m *more) seconds() float64 {
	seconds, _ := strconv.ParseFloat(m.timeout.Value(), 64)
	return seconds
}

func (m *more) rememberTimeout(string) {
	m.session.Remember(func(state *session.State) {
		options := state.Options[m.agent]
		options.TimeoutSeconds = m.seconds()
		state.Options[m.agent] = options
	})
}

func (m *more) show(project task.ProjectID, agent task.AgentID) {
	m.agent = agent
	m.schemaRow.Hidden = !m.session.Agent(agent).Abilities.Schemas
	options := m.session.State().Options[agent]
	m.timeout.SetValue(strconv.Itoa(int(options.Timeout() / time.Second)))
	if project != m.project {
		m.project = project
		m.summary.Text = "Reading the repository…"
		m.line.Hidden = project == ""
		m.base.SetOptions(nil)
		m.base.SetValue("")
		m.resolve()
	}
}

func (m *more) search(text string) {
	project := m.project
	session.Call(m.session, &m.searching, func(ctx context.Context, c *api.Client) ([]string, error) {
		return c.Branches(ctx, project, text)
	}, func(branches []string, _ error) {
		// A repository that cannot be read is explained by resolve.
		options := []kit.Option{{Label: m.base.Placeholder}}
		for _, branch := range branches {
			options = append(options, kit.Option{Value: branch, Label: branch})
		}
		m.base.SetOptions(options)
	})
}

func (m *more) resolve() {
	project := m.project
	name := m.base.Value()
	m.warning.Say("")
	if project == "" {
		m.resolving.Cancel()
		return
	}
	session.Call(m.session, &m.resolving, func(ctx context.Context, c *api.Client) (api.Base, error) {
		return c.Base(ctx, project, name)
	}, func(base api.Base, err error) {
		if err != nil {
			m.summary.Text = "A task cannot start from here."
			m.warning.Style.Color = theme.Error
			m.warning.Say(err.Error())
		} else {
			m.summary.Text = fmt.Sprintf("Starts from %s at %.7s · %s", base.Name, base.Commit, base.Subject)
			m.warning.Style.Color = theme.Warning
			m.warning.Say(strings.TrimSpace(base.Note + " " + base.UnusedSettings))
		}
		m.refresh()
	})
}
