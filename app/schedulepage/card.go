package schedulepage

import (
	"cmp"
	"context"
	"reflect"
	"strings"
	"time"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

const timeLayout = "Mon 2 Jan 15:04"

// card is one schedule in the list.
type card struct {
	kit.Card
	page     *Page
	schedule api.Schedule
	starting session.Latest
	// shownRuns is 0 while the details are folded.
	shownRuns int

	name, work         *kit.Label
	status             *kit.Status
	rule               *kit.Paragraph
	trouble, problem   *kit.Paragraph
	run, pause, toggle *kit.Button
	latest, details    *fyne.Container
}

func newCard(p *Page) *card {
	c := &card{
		page: p, name: kit.NewLabel("", kit.Subtitle), work: kit.NewLabel("", kit.Secondary), status: kit.NewStatus(kit.MarkIdle, ""),
		rule: kit.NewParagraph("", kit.Body), trouble: kit.Problem(), problem: kit.Problem(), latest: kit.Column(0), details: kit.Column(0),
	}
	c.run = kit.NewButton("Run now", kit.Plain, c.runNow)
	c.pause = kit.NewButton("", kit.Plain, func() {
		verb := (*api.Client).PauseSchedule
		if c.schedule.Paused {
			verb = (*api.Client).ResumeSchedule
		}
		c.act(verb, func(api.Schedule) {})
	})
	c.toggle = kit.NewButton("History", kit.Quiet, func() {
		if c.shownRuns == 0 {
			c.showRuns(fewRuns)
		} else {
			c.showRuns(0)
		}
	})
	edit := func(s api.Schedule) { p.edit(draftOf(s)) }
	var more *kit.Button
	more = kit.NewButton("More", kit.Quiet, func() {
		kit.ShowMenu(more,
			kit.MenuItem{Label: "Duplicate", Action: func() { c.act((*api.Client).DuplicateSchedule, edit) }},
			kit.MenuItem{Label: "Remove", Action: func() { c.act((*api.Client).RemoveSchedule, c.offerUndo) }})
	})
	more.Trailing = theme.IconDown
	head := kit.Row(8, kit.Grow(kit.Column(2, c.name, c.rule)), kit.Width(188, c.status), c.run, kit.Width(76, c.pause),
		kit.NewButton("Edit", kit.Plain, func() { edit(c.schedule) }), more)
	c.Card = kit.NewCard(kit.Column(4, head, c.work, c.trouble, c.problem, kit.Pad(kit.NewLine(), 4, 0, 0, 0), kit.Row(8, kit.Grow(c.latest), c.toggle), c.details))
	return c
}

func (c *card) act(verb func(*api.Client, context.Context, string) (api.Schedule, error), then func(api.Schedule)) {
	id := c.schedule.ID
	session.Call(c.page.session, nil, func(ctx context.Context, client *api.Client) (api.Schedule, error) { return verb(client, ctx, id) }, func(s api.Schedule, err error) {
		c.report(err)
		if err == nil {
			then(s)
		}
	})
}

func (c *card) report(err error) {
	c.problem.Report(err)
	c.draw()
	c.page.overview.Refresh()
	c.page.load()
}

func (c *card) offerUndo(removed api.Schedule) {
	s := c.page.session
	s.Toast(session.Toast{Text: "Removed " + removed.Name + ". Its tasks stay.", Undo: func() {
		session.Do(s, nil, func(ctx context.Context, client *api.Client) error {
			_, err := client.RestoreSchedule(ctx, removed.ID)
			return err
		}, s.Report)
	}})
}

func (c *card) runNow() {
	id := c.schedule.ID
	session.Do(c.page.session, &c.starting, func(ctx context.Context, client *api.Client) error {
		_, err := client.RunSchedule(ctx, id)
		return err
	}, c.report)
	c.run.SetDisabled("The run is starting.")
}

// show reports whether anything changed.
func (c *card) show(s api.Schedule) bool {
	if reflect.DeepEqual(s, c.schedule) {
		return false
	}
	c.schedule = s
	c.draw()
	return true
}

func (c *card) draw() {
	s := c.schedule
	c.name.Text = s.Name
	c.rule.Text = s.Words
	c.work.Text = c.describeWork()
	c.pause.Text = "Resume"
	switch {
	case s.Trouble != "":
		c.status.Set(kit.MarkProblem, "Paused")
	case len(s.Next) == 0:
		c.status.Set(kit.Mark{Icon: theme.IconMinus, Color: theme.Dim}, "Paused")
	default:
		c.status.Set(kit.Mark{Icon: theme.IconClock, Color: theme.Accent}, "Next "+c.page.moment(s.Next[0]))
		c.pause.Text = "Pause"
	}
	c.trouble.Say(s.Trouble)
	busy := ""
	for _, run := range s.Runs {
		if run.State.Live() && run.Tries == 0 || run.State == task.RunRunning || c.starting.Busy() {
			busy = "A run is still going."
		}
	}
	c.run.SetDisabled(busy)
	c.latest.Objects = nil
	c.details.Objects = nil
	c.toggle.Trailing = theme.IconDown
	if len(s.Runs) == 0 {
		c.latest.Objects = []fyne.CanvasObject{kit.NewLabel("It has not run yet. Run now tries it out.", kit.Secondary)}
	} else {
		latest := s.Runs[0]
		if s.Trouble != "" && latest.State == task.RunFailed {
			// The trouble has said why.
			latest.Reason = ""
		}
		c.latest.Objects = []fyne.CanvasObject{c.runRow(latest)}
	}
	c.details.Hidden = c.shownRuns == 0
	if c.shownRuns > 0 {
		c.toggle.Trailing = theme.IconUp
		c.drawDetails()
	}
}

func (c *card) describeWork() string {
	s := c.schedule
	var projects, agents []string
	for _, repo := range s.Repos {
		projects = append(projects, task.ProjectName(repo))
	}
	for _, o := range s.Agents {
		agents = append(agents, kit.Unconfined(cmp.Or(c.page.session.AgentName(o.Agent), "the project's default agent"), o.Mode))
	}
	parts := []string{task.Names(projects, 3), task.Names(agents, 3)}
	if s.Fetch {
		parts = append(parts, "fetches first")
	}
	if s.IfChanged {
		parts = append(parts, "only if the base changed")
	}
	if s.Allowance != nil {
		parts = append(parts, "this month: "+s.Allowance.String())
	}
	return strings.Join(parts, " · ")
}

// moment writes a time in its own zone, with the year if it is far off.
func (p *Page) moment(at time.Time) string {
	if at.Sub(p.session.Now()).Abs() > 180*24*time.Hour {
		return at.Format("2 Jan 2006 15:04")
	}
	return at.Format(timeLayout)
}

func (p *Page) moments(times []time.Time) string {
	var words []string
	for _, at := range times {
		// So that a line never breaks inside a time.
		words = append(words, strings.ReplaceAll(p.moment(at), " ", "\u00a0"))
	}
	return strings.Join(words, " · ")
}
