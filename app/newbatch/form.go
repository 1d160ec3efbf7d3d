// Package newbatch is the form that makes many tasks from a list: a table of
// them to edit, with the choices that they share.
package newbatch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"

	"drover/app/agentpicker"
	"drover/app/host"
	"drover/app/kit"
	"drover/app/session"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// checkPause is how long the form must rest before the engine checks it.
const checkPause = 500 * time.Millisecond

// Form is the new-batch form.
type Form struct {
	kit.Stage
	// OnStarted is called once a batch has been made.
	OnStarted func(made []api.BatchItem)

	session            *session.Session
	host               host.Host
	draft              draft
	checking, starting session.Latest
	pause              *time.Timer
	inView             bool

	screen  *fyne.Container
	sources sources
	table   table
	choices choices
	project *kit.Picker
	picker  *agentpicker.Picker

	notes         notes
	problem       *kit.Paragraph
	foot          *fyne.Container
	show          *kit.Button
	start, cancel *kit.Button
}

// New returns the form, with what was last typed in it.
func New(s *session.Session, h host.Host) *Form {
	f := &Form{OnStarted: func([]api.BatchItem) {}, session: s, host: h, draft: savedDraft(s), problem: kit.Problem()}
	f.problem.MaxLines = 3
	f.makeChips()
	f.makeNotes()
	f.start = kit.NewButton("", kit.Primary, f.Send)
	f.show = kit.NewButton("Show the next problem", kit.Link, f.showNextProblem)
	f.cancel = kit.NewButton("Cancel", kit.Link, func() {
		f.starting.Cancel()
		f.update()
	})
	sources := f.makeSources()
	table := f.makeTable()
	choices := f.makeChoices()
	f.foot = kit.Row(8, f.choices.toggle, kit.FlushRight(f.start.Reason()), f.show, f.cancel, f.start)
	chips := kit.Flow(6, slices.Concat([]fyne.CanvasObject{f.project}, f.picker.Chips())...)
	body := kit.Column(8,
		kit.Header("New batch", "Each row becomes a task. The autopilot sees them through, and nothing is merged until you say so."),
		sources, kit.Grow(table), chips, f.picker.Notes, choices, f.notes.line)
	f.screen = kit.Column(0,
		kit.Grow(kit.Pad(kit.Centered(formWidth, body), 16, 24, 12, 24)), kit.NewLine(),
		kit.Pad(kit.Centered(formWidth, kit.Column(6, f.problem, f.foot)), 10, 24, 10, 24))
	f.Extend(f, f.screen)
	s.OnAgents(f.update)
	s.OnProjects(f.changed)
	f.update()
	return f
}

const formWidth = 1080

func (f *Form) makeChips() {
	s := f.session
	f.project = kit.NewPicker("No project", func(id string) {
		s.Remember(func(state *session.State) { state.Project = task.ProjectID(id) })
		f.draft.Project = task.ProjectID(id)
		f.changed()
	})
	f.project.Icon = theme.IconFolder
	f.project.Search = "Find a project"
	f.project.Tip = "The project of each row that names none"
	f.picker = agentpicker.New(s)
	f.picker.OnChanged = f.changed
}

// SetInView has the form checked anew when it comes back, since a project may have been put right meanwhile.
func (f *Form) SetInView(inView bool) {
	f.inView = inView
	if inView {
		f.update()
		f.check()
	}
}

// usualProject is that of the rows which name none.
func (f *Form) usualProject() task.Project {
	s := f.session
	project, known := s.Project(f.draft.Project)
	if !known {
		project, known = s.Project(s.State().Project)
	}
	if !known && len(s.Projects()) > 0 {
		return s.Projects()[0]
	}
	return project
}

// typed follows an edit that moves nothing on the page.
func (f *Form) typed() {
	f.keep()
	// A check that is under way is about what the form held before.
	f.checking.Cancel()
	if f.pause != nil {
		f.pause.Stop()
	}
	f.pause = f.session.After(checkPause, f.check)
	if f.problem.Visible() {
		f.problem.Say("")
		f.screen.Refresh()
	}
	f.allow()
}

// keep saves the draft. One that has rows keeps its project, whichever is chosen for other work meanwhile.
func (f *Form) keep() {
	usual := f.usualProject()
	f.draft.Project = ""
	if len(f.draft.Lines) > 0 {
		f.draft.Project = usual.ID
	}
	f.draft.keep(f.session)
}

func (f *Form) changed() {
	f.typed()
	f.update()
}

// update brings every control in line with the draft and the session.
func (f *Form) update() {
	usual := f.usualProject()
	var options []kit.Option
	for _, project := range f.session.Projects() {
		options = append(options, kit.Option{Value: string(project.ID), Label: project.Name, Detail: f.host.Short(project.Path)})
	}
	f.project.SetOptions(options)
	f.project.SetValue(string(usual.ID))
	f.picker.Use(cmp.Or(f.picker.Options().Agent, agentpicker.Likeliest(f.session, usual)))
	f.showSources()
	f.showChoices()
	f.showTable()
	f.allow()
	f.screen.Refresh()
}

// obstacle says why the batch cannot start now.
func (f *Form) obstacle(wanted, troubled int) string {
	_, badTime := f.limits()
	switch {
	case f.starting.Busy():
		return "Starting the tasks…"
	case f.sources.reading.Busy():
		return "Reading the list…"
	case wanted == 0:
		return "Add or tick a task first."
	case wanted > task.MaxBatch:
		return fmt.Sprintf("A batch has at most %d tasks; untick %d.", task.MaxBatch, wanted-task.MaxBatch)
	case f.usualProject().Path == "" && slices.ContainsFunc(f.draft.items(), func(item api.BatchItem) bool { return item.Repo == "" }):
		return "Add a project to start tasks."
	case troubled > 0:
		return "Put right or untick " + task.Count(troubled, "row") + "."
	case badTime != nil:
		return "Put the start or the deadline right."
	}
	return ""
}

func (f *Form) allow() {
	wanted, troubled := f.draft.count()
	label := "Start " + task.Count(wanted, "task")
	if wanted == 0 {
		label = "Start the tasks"
	}
	reason := f.obstacle(wanted, troubled)
	f.table.count.SetText(fmt.Sprintf("%d of %s ticked", wanted, task.Count(len(f.draft.Lines), "row")))
	if label == f.start.Text && reason == f.start.Reason().Text {
		return
	}
	f.start.Text = label
	f.start.SetDisabled(reason)
	f.show.Hidden = troubled == 0
	f.cancel.Hidden = !f.starting.Busy()
	f.foot.Refresh()
}

// request returns what the form asks for now. Times that cannot be read are left out.
func (f *Form) request() api.NewBatch {
	d := &f.draft
	each := api.NewTask{Options: f.picker.Options(), Repo: f.usualProject().Path, Base: d.Base, Plan: d.Plan, Attach: slices.Clone(d.Attach)}
	each.TimeoutSeconds = f.session.State().Options[each.Agent].TimeoutSeconds
	each.Autopilot = new(!d.Attended)
	if strings.TrimSpace(d.Check) != "" {
		each.Checks = []string{d.Check}
	}
	limits, _ := f.limits()
	return api.NewBatch{Title: d.Title, Items: d.items(), Each: each, BatchLimits: limits}
}

// check asks the engine what would be refused, and shows each answer on its row.
func (f *Form) check() {
	request := f.request()
	if len(request.Items) == 0 || len(request.Items) > task.MaxBatch || !f.inView {
		f.checking.Cancel()
		f.showChecked(api.BatchList{})
		return
	}
	session.Call(f.session, &f.checking, func(ctx context.Context, c *api.Client) (api.BatchList, error) {
		return c.CheckBatch(ctx, request)
	}, func(list api.BatchList, err error) {
		if _, refused := errors.AsType[*task.Refusal](err); refused {
			f.problem.Report(err)
		}
		f.showChecked(list)
	})
}

func (f *Form) showChecked(list api.BatchList) {
	refusals := map[int]string{}
	for _, item := range list.Items {
		refusals[item.Number] = item.Problem
	}
	for _, l := range f.draft.Lines {
		l.refusal = refusals[l.Number]
	}
	f.notes.show(list.Notes)
	f.update()
}

// Send starts the tasks: all of them, or none.
func (f *Form) Send() {
	if !f.start.Enabled() {
		return
	}
	s := f.session
	request := f.request()
	awaitEdits := s.AfterEdits(request.Each.Agent)
	f.problem.Say("")
	session.Call(s, &f.starting, func(ctx context.Context, c *api.Client) (api.CreatedBatch, error) {
		awaitEdits(ctx)
		return c.CreateBatch(ctx, request)
	}, func(created api.CreatedBatch, err error) {
		if err != nil {
			f.problem.Report(err)
			f.update()
			f.check()
			return
		}
		f.forget(request.Items)
		f.picker.DropUnconfined()
		f.picker.DismissNotice()
		s.Toast(session.Toast{Text: "Added " + task.Count(len(created.Tasks), "task") + " to the queue."})
		f.OnStarted(request.Items)
	})
	f.update()
}

// forget empties the form once its tasks are made. Rows that were left unticked, or were added meanwhile, stay for another batch.
func (f *Form) forget(made []api.BatchItem) {
	numbers := map[int]bool{}
	for _, item := range made {
		numbers[item.Number] = true
	}
	rest := slices.DeleteFunc(f.draft.Lines, func(l *line) bool { return numbers[l.Number] || strings.TrimSpace(l.Prompt) == "" })
	f.draft = draft{Lines: rest, Project: f.draft.Project}
	f.keep()
	f.showChecked(api.BatchList{})
}
