// Package welcome is the way to a task: on a first run, the steps that lead to
// the new-task form, and afterwards only that form.
package welcome

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"drover/app/addproject"
	"drover/app/kit"
	"drover/app/session"
	"drover/app/theme"
	"drover/convoy/task"
)

// Page is the page on which a task is described.
type Page struct {
	widget.BaseWidget
	session               *session.Session
	adder                 *addproject.Form
	addProject, form      fyne.CanvasObject
	firstRun, plain       *fyne.Container
	agents, project, work step
	found                 *fyne.Container
	agentNote             *kit.Paragraph
	openAgents, sample    *kit.Button
	// shown is what the steps were last laid out for.
	shown []string
}

type step struct {
	icon    *kit.Icon
	title   *kit.Label
	summary *kit.Label
}

func newStep(title string) step {
	return step{kit.NewIcon("", theme.Dim), kit.NewWord(title, kit.Subtitle), kit.NewLabel("", kit.Body.In(theme.Dim))}
}

func (s step) heading(extra ...fyne.CanvasObject) *fyne.Container {
	return kit.Row(8, append([]fyne.CanvasObject{s.icon, s.title, s.summary}, extra...)...)
}

func (s step) set(mark kit.Mark, summary string) {
	s.icon.Name = mark.Icon
	s.icon.Color = mark.Color
	s.summary.Text = summary
}

// New returns the page, around the form that adds a project and the one that starts a task.
func New(s *session.Session, addProject *addproject.Form, newTask fyne.CanvasObject) *Page {
	p := &Page{
		session: s, adder: addProject, form: newTask, found: kit.Flow(16), agentNote: kit.NewParagraph("", kit.Secondary),
		agents: newStep("1. Agents"), project: newStep("2. Add a project"), work: newStep("3. Describe a task"),
	}
	indent := func(objects ...fyne.CanvasObject) fyne.CanvasObject {
		return kit.Pad(kit.Column(8, objects...), 0, 0, 4, 24)
	}
	p.addProject = indent(kit.NewParagraph("Any Git repository. Agents work in a separate worktree, so your own checkout stays as it is until you merge.", kit.Secondary), addProject)
	p.openAgents = kit.NewButton("", kit.Link, func() { s.ShowAgents() })
	p.sample = kit.NewButton("Try the sample", kit.Link, func() {
		// That form shows the progress, and any failure.
		p.addProject.Show()
		addProject.TakeSample()
		p.Refresh()
	})
	p.firstRun = kit.Column(8,
		kit.Pad(kit.Header("Welcome to Drover", "Give a task to a coding agent, watch it work, then review and merge what it did."), 0, 0, 8, 0),
		kit.NewCard(kit.Column(8, p.agents.heading(p.sample, p.openAgents), indent(kit.Stack(kit.Strut(fyne.NewSize(0, theme.Size(theme.SizeRow))), p.found), p.agentNote))).Container,
		kit.NewCard(kit.Column(8, p.project.heading(), p.addProject)).Container,
		kit.Pad(p.work.heading(), 10, 16, 0, 16))
	p.plain = kit.Header("New task", "The agent works on its own branch, and nothing reaches yours until you merge.")
	p.ExtendBaseWidget(p)
	for _, on := range []func(func()){s.OnConnection, s.OnStatus, s.OnAgents, s.OnProjects} {
		on(p.update)
	}
	p.update()
	return p
}

// CreateRenderer implements fyne.Widget.
func (p *Page) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(kit.Page(720, kit.Pad(kit.Column(12, p.firstRun, p.plain, p.form), 16, 0, 0, 0)))
}

// Focus gives the keyboard to the step that adds a first project.
func (p *Page) Focus(c fyne.Canvas) { p.adder.Focus(c) }

// FirstRun reports whether no task was ever made. Until the engine answers, it goes by what is remembered.
func FirstRun(s *session.Session) bool {
	if s.Status().Version == "" {
		return s.State().Task == ""
	}
	return s.CountTasks("", task.Groups()...) == 0
}

func (p *Page) update() {
	s := p.session
	first := FirstRun(s)
	if !first && p.plain.Visible() && !p.firstRun.Visible() {
		return
	}
	facts := p.facts(first)
	if slices.Equal(facts, p.shown) {
		return
	}
	p.shown = facts
	p.firstRun.Hidden = !first
	p.plain.Hidden = first
	p.showAgents()

	var names []string
	for _, project := range s.Projects() {
		names = append(names, project.Name)
	}
	if len(names) > 0 || !first {
		p.adder.Unfocus()
	}
	kit.SetVisible(p.addProject, len(names) == 0)
	kit.SetVisible(p.form, len(names) > 0 || !first)
	if len(names) == 0 {
		p.project.set(kit.MarkWorking, "")
		p.work.set(kit.MarkIdle, "")
	} else {
		p.project.set(kit.MarkOK, strings.Join(names, ", "))
		p.work.set(kit.MarkWorking, "")
	}
	p.Refresh()
}

// facts lists all that the steps depend on. Most of the session's updates change none of it.
func (p *Page) facts(first bool) []string {
	s := p.session
	_, unreached := s.Client()
	facts := []string{fmt.Sprint(first, unreached)}
	for _, agent := range s.Agents() {
		facts = append(facts, fmt.Sprint(agent.ID, agent.Name, agent.Status))
	}
	for _, project := range s.Projects() {
		facts = append(facts, fmt.Sprint(project.Name, project.Sample))
	}
	return facts
}

// showAgents names the missing agents on one line, so that the steps below stay put as checks end.
func (p *Page) showAgents() {
	s := p.session
	var checking, missing []string
	p.found.Objects = nil
	for _, agent := range s.Agents() {
		switch agent.Status {
		case task.AgentChecking:
			checking = append(checking, agent.Name)
		case task.AgentUnavailable:
			missing = append(missing, agent.Name)
		default:
			status := kit.NewStatus(kit.AgentMark(agent.Status), s.AgentName(agent.ID)+" · "+agent.Status.Label())
			status.Word.Style = kit.Secondary.In(theme.Text)
			p.found.Objects = append(p.found.Objects, status)
		}
	}
	note := listed("Checking", checking) + listed("Unavailable", missing)
	p.openAgents.Text = "Set up agents"
	p.sample.Hidden = true
	_, unreached := s.Client()
	switch _, found := s.RealAgent(); {
	case found:
		p.agents.set(kit.MarkOK, "")
	case unreached != nil && !errors.Is(unreached, session.ErrStarting):
		p.agents.set(kit.MarkIdle, kit.AwaitingEngine)
	case len(checking) > 0 || len(s.Agents()) == 0:
		p.agents.set(kit.MarkWorking, "Looking for coding CLIs…")
	default:
		p.agents.set(kit.MarkNote, "No working coding CLI was found")
		p.openAgents.Text = "Install an agent"
		// Once there is a project, the second step no longer offers it.
		p.sample.Hidden = len(s.Projects()) == 0 || slices.ContainsFunc(s.Projects(), func(project task.Project) bool { return project.Sample })
		note += "\nThe practice agent needs no CLI: it follows a script on the sample project, and shows you the whole flow."
	}
	p.agentNote.Say(strings.TrimSpace(note))
}

func listed(label string, names []string) string {
	if len(names) == 0 {
		return ""
	}
	return label + ": " + strings.Join(names, ", ") + ". "
}
