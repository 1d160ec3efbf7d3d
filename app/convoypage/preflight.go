package convoypage

import (
	"context"
	"fmt"
	"strings"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// preflight shows what a convoy will do, and starts just that.
type preflight struct {
	form     *form
	found    api.Preflight
	starting session.Latest

	screen      fyne.CanvasObject
	facts, rows *fyne.Container
	problem     *kit.Paragraph
	start       *kit.Button
}

func newPreflight(f *form) *preflight {
	p := &preflight{form: f, facts: kit.Column(4), rows: kit.Column(0), problem: kit.Problem()}
	p.start = kit.NewButton("", kit.Primary, p.send)
	again := kit.NewButton("Check again", kit.Plain, func() {
		f.Compose()
		f.check()
	})
	p.screen = frame(
		kit.Header("Preflight", "The run uses these commits and executables, even if a branch moves or a setting changes in the meantime."),
		kit.NewCard(p.facts).Container,
		kit.Grow(kit.Column(0, plannedRow(kit.NewLabel("Project", kit.Heading), kit.Heading, "Agent", "Base", kit.NewLabel("State", kit.Heading)), kit.Grow(kit.Scroll(p.rows)))),
		p.problem, kit.Row(8, f.backButton("Back"), again, kit.FlushRight(p.start.Reason()), p.start))
	return p
}

func plannedRow(name fyne.CanvasObject, style kit.Style, agent, base string, state fyne.CanvasObject) fyne.CanvasObject {
	cells := kit.Row(12, kit.Width(150, name), kit.Width(260, kit.NewLabel(agent, style)), kit.Width(130, kit.NewLabel(base, style)), kit.Grow(state))
	return kit.Column(0, kit.Pad(cells, 6, 12, 6, 0), kit.NewLine())
}

func (p *preflight) open(found api.Preflight) {
	f := p.form
	frozen := found.Frozen
	p.found = found
	p.facts.Objects = nil
	p.rows.Objects = nil
	fact := func(name, text string) {
		p.facts.Objects = append(p.facts.Objects, kit.Row(12, kit.Width(148, kit.NewLabel(name, kit.Secondary)), kit.NewLabel(text, kit.Body)))
	}
	var first *api.Planned
	for _, t := range found.Tasks {
		mark := kit.MarkOK
		base := fmt.Sprintf("%.7s %s", t.Base.Commit, t.Base.Name)
		state := "Clean."
		if len(t.Notes) > 0 {
			mark = kit.MarkCaution
			state = strings.Join(t.Notes, " ")
		}
		if len(t.Checks) > 0 {
			state += " Checked by " + strings.Join(t.Checks, " · ")
		}
		if t.Problem != "" {
			mark = kit.MarkProblem
			base = ""
			state = "Left out. " + t.Problem
		} else if first == nil {
			first = &t
		}
		p.rows.Objects = append(p.rows.Objects, plannedRow(kit.NewLabel(task.ProjectName(t.Repo), kit.Strong), kit.Body, kit.ModeOption(t.Mode).Label+" · "+who(f.session, task.Options{Agent: t.Agent, Account: t.Account, Model: t.Model, Effort: t.Effort}), base,
			kit.Row(8, kit.NewIcon(mark.Icon, mark.Color), kit.NewParagraph(state, kit.Secondary.In(theme.Text)))))
	}
	if first == nil {
		fact("Tasks", "None can start")
	} else {
		fact("First task", first.Title)
	}
	for _, executable := range frozen.Executables {
		fact(f.session.AgentName(executable.Agent), f.host.Short(executable.Path)+" "+executable.Version)
	}
	slots := f.session.Status().Slots
	if frozen.Limit > 0 && frozen.Limit <= slots {
		fact("Tasks at once", fmt.Sprint("At most ", frozen.Limit))
	} else {
		fact("Tasks at once", fmt.Sprintf("At most %d, as Settings allows", slots))
	}
	if n := found.OnAutopilot(); n > 0 {
		fact("Autopilot", "On for "+task.Count(n, "task"))
	}
	if frozen.Canary && found.Startable() > 1 {
		until := "for your approval"
		if first.Autopilot && len(first.Checks) > 0 {
			until = "until its checks pass"
		}
		fact("Canary", task.ProjectName(first.Repo)+" runs first, and the rest wait "+until)
	}
	p.say("")
	f.Present(p.screen)
}

func (p *preflight) say(problem string) {
	p.problem.Say(problem)
	p.start.Text = "Start " + task.Count(p.found.Startable(), "task")
	switch {
	case p.starting.Busy():
		p.start.SetDisabled("Starting…")
	case p.found.Startable() == 0:
		p.start.SetDisabled("Put the problems right, and check again.")
	default:
		p.start.SetDisabled("")
	}
	p.screen.Refresh()
}

func (p *preflight) send() {
	f := p.form
	request := p.found.Frozen
	session.Call(f.session, &p.starting, func(ctx context.Context, c *api.Client) (api.Convoy, error) {
		return c.CreateConvoy(ctx, request)
	}, func(convoy api.Convoy, err error) {
		if err != nil {
			p.say(err.Error())
			return
		}
		f.started(request.Prompt)
		f.Open(convoy.ID)
	})
	p.say("")
}
