// Package usagepage charts the tokens and the cost that agents reported.
package usagepage

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"fyne.io/fyne/v2"

	"drover/app/host"
	"drover/app/kit"
	"drover/app/session"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

const (
	usualPeriod = "30"
	allTime     = "0"
	gap         = 12
)

// Page is the Usage page.
type Page struct {
	kit.Stage
	session *session.Session
	host    host.Host
	newTask func()
	inView  bool
	loading session.Latest
	report  api.UsageReport

	period, agent, project *kit.Picker
	exporter               *exporter
	totals, tables, body   *fyne.Container
	charts                 []*chart
	legend                 *kit.Paragraph
	vacancy                *kit.Vacancy
}

// New returns the page. newTask leads to where a task is described.
func New(s *session.Session, h host.Host, newTask func()) *Page {
	p := &Page{
		session: s, host: h, newTask: newTask, totals: kit.SideBySide(), tables: kit.SideBySide(), charts: []*chart{newChart(tokens), newChart(cost)},
		vacancy: kit.NewVacancy(theme.IconUsage, ""),
		legend:  kit.NewParagraph("? marks a day whose attempts did not report the figure. + marks a figure that some attempts did not report, so the true one may be higher.", kit.Secondary),
	}
	p.period = kit.NewPicker("", func(days string) {
		s.Remember(func(state *session.State) { state.UsageDays = days })
		p.load()
	})
	p.period.Options = []kit.Option{
		{Value: "7", Label: "Last 7 days"}, {Value: usualPeriod, Label: "Last 30 days"}, {Value: "90", Label: "Last 90 days"}, {Value: allTime, Label: "All time"},
	}
	p.period.Width = 200
	p.period.SetValue(cmp.Or(s.State().UsageDays, usualPeriod))
	p.agent = kit.NewPicker("All agents", func(string) { p.show() })
	p.project = kit.NewPicker("All projects", func(string) { p.show() })
	p.agent.Icon = theme.IconAgents
	p.project.Icon = theme.IconFolder
	p.exporter = newExporter(s, h, p.shown, p.Refresh)
	p.body = kit.Column(gap, p.totals, p.charts[0].card.Container, p.charts[1].card.Container, p.tables, p.legend)
	p.Extend(p, kit.Overview("Usage", "What the agents' CLIs reported. A cost is the CLI's own figure, not your bill.",
		p.exporter.opener, p.exporter.Container, kit.Flow(6, p.period, p.agent, p.project), p.vacancy.Container, p.body))
	p.say("Reading the history…", "", "", nil)
	s.OnConnected(p.load)
	// The status changes whenever an attempt ends.
	s.OnStatus(p.load)
	return p
}

// SetInView tells the page whether it is the one on screen. It follows the engine only then.
func (p *Page) SetInView(inView bool) {
	if inView != p.inView {
		p.inView = inView
		p.load()
	}
}

func (p *Page) load() {
	if !p.inView {
		p.loading.Cancel()
		return
	}
	days, _ := strconv.Atoi(p.period.Value())
	session.Call(p.session, &p.loading, func(ctx context.Context, c *api.Client) (api.UsageReport, error) {
		return c.Usage(ctx, api.UsageQuery{Days: days})
	}, func(report api.UsageReport, err error) {
		if err != nil {
			p.vacancy.Fail(err, p.session.Connected(), p.load)
			p.hideCharts()
			return
		}
		p.report = report
		p.show()
	})
}

// shown returns the part of the report that the chips choose.
func (p *Page) shown() api.UsageReport {
	return narrowed(p.report, task.AgentID(p.agent.Value()), p.project.Value())
}

func (p *Page) agentOf(row api.UsageRow) (key, name string) {
	return string(row.Agent), p.session.AgentName(row.Agent)
}

func (p *Page) projectOf(row api.UsageRow) (key, name string) { return row.Repo, row.ProjectName }

// offer fills a chip that narrows the report. A choice that the period lacks gives way to all.
func (p *Page) offer(chip *kit.Picker, shares []share, detail func(key string) string) {
	options := []kit.Option{{Label: chip.Placeholder}}
	for _, s := range shares {
		options = append(options, kit.Option{Value: s.key, Label: s.name, Detail: detail(s.key)})
	}
	if !slices.ContainsFunc(shares, func(s share) bool { return s.key == chip.Value() }) {
		chip.SetValue("")
	}
	chip.SetOptions(options)
	chip.Hidden = len(shares) == 0
}

func (p *Page) show() {
	p.offer(p.agent, grouped(p.report.Rows, p.agentOf), func(string) string { return "" })
	p.offer(p.project, grouped(p.report.Rows, p.projectOf), p.host.Short)
	report := p.shown()
	switch {
	case len(report.Rows) > 0:
	case len(p.report.Rows) > 0:
		p.say("Nothing matches.", "This agent did no work on this project in this period.", "", nil)
		return
	case p.period.Value() != allTime && p.session.CountTasks("", task.Groups()...) > 0:
		p.say("No attempt ended in this period.", "Earlier ones may have.", "Show all time", func() { p.period.Pick(allTime) })
		return
	default:
		p.say("No usage yet.", "Once an agent has worked, its tokens and cost show here by day, agent and project.", "Start a task", p.newTask)
		return
	}
	days, span := byDay(report)
	for _, c := range p.charts {
		c.show(days, span)
	}
	p.totals.Objects = totals(report.Total)
	p.tables.Objects = []fyne.CanvasObject{table("By agent", grouped(report.Rows, p.agentOf)), table("By project", grouped(report.Rows, p.projectOf))}
	p.legend.Hidden = report.Total.WithoutTokens+report.Total.WithoutCost == 0
	p.body.Hidden = false
	p.vacancy.Hidden = true
	p.exporter.opener.SetDisabled("")
	p.Refresh()
}

// say puts a sentence, and the step that answers it, in place of the charts.
func (p *Page) say(title, text, label string, step func()) {
	p.vacancy.Say(title, text, label, step)
	p.hideCharts()
}

func (p *Page) hideCharts() {
	p.body.Hidden = true
	p.exporter.putAway()
	p.exporter.opener.SetDisabled("There is nothing to export.")
	p.Refresh()
}
