package schedulepage

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/queueform"
	"drover/app/session"
	"drover/app/templates"
	"drover/convoy/api"
)

// editor is the form of one schedule. Every change goes straight into its draft.
type editor struct {
	page    *Page
	session *session.Session
	draft   draft
	saving  session.Latest
	// fillers put the draft in the controls.
	fillers []func()

	view            fyne.CanvasObject
	title           *kit.Label
	prompt          *kit.Prompt
	templates       *templates.Menu
	team            *team
	when            *when
	missed, timeout *kit.Picker
	autopilot       queueform.Autopilot
	limit           *fyne.Container
	limitNote       *kit.Paragraph
	problem         *kit.Paragraph
	accept          *kit.Button
	foot            *fyne.Container
}

func newEditor(p *Page) *editor {
	s := p.session
	e := &editor{page: p, session: s, title: kit.NewLabel("", kit.Title), problem: kit.Problem()}
	plan := &e.draft.Plan
	e.team = newTeam(e)
	e.when = newWhen(e)
	e.templates = templates.New(s, func() { e.view.Refresh() })
	e.prompt = kit.NewPrompt("Describe what should be done each time…", 6, kit.Flow(6, e.templates.Chip))
	e.templates.Serve(e.prompt)
	e.prompt.OnSend = e.save
	e.prompt.OnChanged = func(text string) {
		plan.Prompt = text
		e.typed()
	}
	e.accept = kit.NewButton("Save schedule", kit.Primary, e.save)
	e.foot = kit.Row(8, kit.FlushRight(e.accept.Reason()), kit.NewButton("Cancel", kit.Plain, e.cancel), e.accept)

	work := kit.NewCard(kit.Column(8,
		row("Name", e.field("The prompt's first line", &plan.Name, e.typed)), row("Projects", e.team.projects), row("Agents", e.team.agents)))
	e.view = kit.Form(kit.Column(12, e.title, e.prompt, e.templates.Line, work.Container, e.when.Container, e.options()), kit.Column(6, e.problem, e.foot))
	s.OnConnected(e.when.preview)
	s.OnConnected(e.team.loadGroups)
	s.OnProjects(e.redraw)
	s.OnAgents(e.redraw)
	return e
}

// row names a control, beside its first line.
func row(name string, control fyne.CanvasObject) *fyne.Container {
	return kit.Labelled(name, kit.NameWidth, control)
}

func (e *editor) options() fyne.CanvasObject {
	d := &e.draft
	plan := &e.draft.Plan
	e.missed = kit.NewPicker("", func(skip string) {
		plan.SkipMissed = skip == "true"
		e.typed()
	})
	e.missed.Options = []kit.Option{{Value: "false", Label: "Catch up once"}, {Value: "true", Label: "Skip them"}}
	e.missed.Width = 180
	e.timeout = kit.NewPicker("", func(seconds string) {
		for i := range plan.Agents {
			plan.Agents[i].TimeoutSeconds, _ = strconv.ParseFloat(seconds, 64)
		}
		e.typed()
	})
	e.timeout.Width = 180
	e.autopilot = queueform.NewAutopilot(func() {
		plan.Autopilot = e.autopilot.Choice()
		e.typed()
	})
	e.limitNote = kit.NewParagraph("", kit.Secondary)
	e.limit = kit.Setting("Tasks at once", kit.Width(180, e.field("No limit", &d.Limit, e.typed)), e.limitNote)
	return kit.NewCard(kit.Column(8,
		kit.Choice("Missed runs", e.missed, "Those due while the computer was asleep or Drover was not running."),
		kit.Choice("Start from", e.field("A branch", &plan.Base, e.typed), "If empty, the project's default base, or else whatever is checked out at the time."),
		row("", kit.Column(0,
			e.check("Fetch the base first, and start from the remote's commit", &plan.Fetch),
			e.check("Run only if the base has changed since the last good run", &plan.IfChanged),
			e.check("File away a run that changes nothing", &plan.FileUnchanged))),
		e.limit,
		kit.Choice("Autopilot", e.autopilot.Picker, queueform.AutopilotPurpose),
		kit.Choice("Time limit", e.timeout, "Past it the agent is stopped, and its work is kept."),
		row("Monthly budget", kit.Row(8,
			kit.Width(180, e.field("No limit", &d.Tokens, e.typed)), kit.NewWord("tokens", kit.Secondary),
			kit.Width(100, e.field("No limit", &d.Dollars, e.typed)), kit.NewLabel("dollars of reported cost", kit.Secondary))),
		row("Extra check", e.field("A command that must pass, such as make test", &d.Check, e.typed)))).Container
}

// field returns a box that edits a text of the draft.
func (e *editor) field(placeholder string, text *string, changed func()) *kit.Field {
	field := kit.NewField(placeholder)
	field.OnChanged = func(typed string) {
		*text = typed
		changed()
	}
	e.fillers = append(e.fillers, func() { fill(field, *text) })
	return field
}

// fill sets a box's text without it counting as typing.
func fill(field *kit.Field, text string) {
	changed := field.OnChanged
	field.OnChanged = nil
	field.SetText(text)
	field.OnChanged = changed
}

func (e *editor) check(label string, on *bool) *kit.Check {
	check := kit.NewCheck(label, func(ticked bool) {
		*on = ticked
		e.typed()
	})
	e.fillers = append(e.fillers, func() { check.Checked = *on })
	return check
}

func (e *editor) open(d draft) {
	e.draft = d
	e.title.Text = "New schedule"
	if d.ID != "" {
		e.title.Text = "Edit schedule"
	}
	for _, fill := range e.fillers {
		fill()
	}
	e.prompt.SetText(d.Plan.Prompt)
	e.autopilot.Set(d.Plan.Autopilot)
	e.missed.SetValue(strconv.FormatBool(d.Plan.SkipMissed))
	e.problem.Say("")
	e.team.show()
	e.team.loadGroups()
	e.when.show()
	e.showTimeout()
	e.templates.Reset()
	e.layOut()
}

func (e *editor) showTimeout() {
	current := e.draft.Plan.Agents[0].Timeout()
	e.timeout.Options = kit.TimeLimits()
	e.timeout.Placeholder = current.String()
	e.timeout.SetValue("")
	for _, option := range e.timeout.Options {
		if option.Value == strconv.Itoa(int(current.Seconds())) {
			e.timeout.SetValue(option.Value)
		}
	}
}

func (e *editor) redraw() {
	if e.page.editing() {
		e.team.showProjects()
		e.layOut()
	}
}

// typed follows a change that moves nothing on the page.
func (e *editor) typed() {
	e.draft.keep(e.session)
	if e.problem.Visible() {
		e.problem.Say("")
		e.view.Refresh()
	}
	e.allow()
}

func (e *editor) changed() {
	if e.page.editing() {
		e.typed()
		e.layOut()
	}
}

func (e *editor) layOut() {
	plan := e.draft.Plan
	e.limit.Hidden = !plan.Convoy()
	e.limitNote.Text = fmt.Sprintf("Each run is a convoy of %d tasks.", len(plan.Repos)*len(plan.Agents))
	e.allow()
	e.view.Refresh()
}

func (e *editor) allow() {
	reason := ""
	switch {
	case e.saving.Busy():
		reason = "Checking the projects and agents…"
	case strings.TrimSpace(e.draft.Plan.Prompt) == "":
		reason = "Describe the work to schedule it."
	case len(e.draft.Plan.Repos) == 0:
		reason = "Add a project to schedule work."
	}
	if reason != e.accept.Reason().Text {
		e.accept.SetDisabled(reason)
		e.foot.Refresh()
	}
}

func (e *editor) save() {
	if !e.accept.Enabled() {
		return
	}
	id := e.draft.ID
	plan, err := e.draft.plan()
	for i := range plan.Agents {
		plan.Agents[i] = e.team.chosen(i)
	}
	session.Call(e.session, &e.saving, func(ctx context.Context, c *api.Client) (api.Schedule, error) {
		if err != nil {
			return api.Schedule{}, err
		}
		// One that was removed meanwhile is added again, so that the typing is not lost.
		if _, gone := c.Schedule(ctx, id); gone != nil {
			return c.AddSchedule(ctx, plan)
		}
		return c.SetSchedule(ctx, id, plan)
	}, func(_ api.Schedule, err error) {
		if err != nil {
			e.problem.Say(err.Error())
			e.layOut()
			return
		}
		e.close()
	})
	e.allow()
}

func (e *editor) cancel() {
	e.saving.Cancel()
	if d, typed := savedDraft(e.session); typed {
		e.session.Toast(session.Toast{Text: "The changes were not saved.", Undo: func() {
			d.keep(e.session)
			e.page.edit(d)
		}})
	}
	e.close()
}

func (e *editor) close() {
	e.session.SetDraft(draftKey, "")
	e.page.Present(e.page.overview)
	e.page.load()
}
