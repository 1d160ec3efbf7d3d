package app

import (
	"cmp"
	"context"

	"fyne.io/fyne/v2"

	"drover/app/attachments"
	"drover/app/kit"
	"drover/app/newbatch"
	"drover/app/session"
	"drover/app/sidebar"
	"drover/app/welcome"
	"drover/convoy/api"
	"drover/convoy/task"
)

// page is what fills the window beside the sidebar. Its value is remembered.
type page string

const (
	taskPage       page = "task"
	digestPage     page = "digest"
	newTaskPage    page = "new-task"
	newBatchPage   page = "new-batch"
	addProjectPage page = "add-project"
	convoysPage    page = "convoys"
	schedulesPage  page = "schedules"
	agentsPage     page = "agents"
	mcpPage        page = "connections"
	usagePage      page = "usage"
	settingsPage   page = "settings"
	projectPage    page = "project"
)

var places = map[page]struct {
	entry sidebar.Entry
	title string
}{
	taskPage:       {sidebar.Tasks, "Tasks"},
	digestPage:     {sidebar.Digest, "Digest"},
	newTaskPage:    {sidebar.Tasks, "New task"},
	newBatchPage:   {sidebar.Tasks, "New batch"},
	addProjectPage: {sidebar.AddProject, "Add a project"},
	convoysPage:    {sidebar.Convoys, "Convoys"},
	schedulesPage:  {sidebar.Schedules, "Schedules"},
	agentsPage:     {sidebar.Agents, "Agents"},
	mcpPage:        {sidebar.Connections, "Connections"},
	usagePage:      {sidebar.Usage, "Usage"},
	settingsPage:   {sidebar.Settings, "Settings"},
	projectPage:    {sidebar.Tasks, "Project settings"},
}

// follow keeps the window in step with the engine.
func (w *Window) follow() {
	s := w.session
	launched := false
	s.OnConnected(func() {
		if !launched {
			launched = true
			w.focusPage()
		}
		if welcome.FirstRun(s) && s.State().Task != "" {
			s.Remember(func(state *session.State) { state.Task = "" })
			w.open(w.page)
		}
	})
	s.OnConnected(w.loadPage)
	s.OnStatus(w.showList)
	s.OnProjects(func() {
		if _, known := s.Project(s.State().Filter); !known && s.State().Filter != "" {
			w.list.Filter("")
			w.sidebar.Select(places[w.page].entry)
		}
		if _, known := s.Project(s.State().Project); !known && w.page == projectPage {
			w.open(taskPage)
		}
		// A first project reveals the form.
		if w.Canvas().Focused() == nil {
			w.focusPage()
		}
	})
	w.pane.OnShown = w.retitle
	w.pane.OnNext = w.nextNeedingYou
}

func (w *Window) open(p page) {
	s := w.session
	if p == taskPage && s.State().Task == "" {
		p = newTaskPage
	}
	if p != w.page {
		w.Canvas().Unfocus()
		w.setInView(false)
		w.page = p
		w.stage.Objects = []fyne.CanvasObject{w.content(p)}
		s.Remember(func(state *session.State) { state.Page = string(p) })
		w.setInView(true)
		w.showList()
		w.stage.Refresh()
	}
	w.sidebar.Select(places[p].entry)
	if p == taskPage {
		w.list.Select(s.State().Task)
	} else {
		w.list.Select("")
	}
	w.retitle()
	w.focusPage()
	w.loadPage()
}

// loadPage starts the slow reads of the page in view.
func (w *Window) loadPage() {
	switch w.page {
	case settingsPage:
		w.settings().Load()
	case projectPage:
		w.project().Open(w.session.State().Project)
	}
}

func (w *Window) showProjectSettings(id task.ProjectID) {
	if project, known := w.session.Project(id); known {
		w.form.Use(project, "")
		w.open(projectPage)
	}
}

func (w *Window) focusPage() {
	switch stage, staged := w.content(w.page).(interface{ Enter() }); {
	case staged && w.Canvas().Focused() == nil && w.Canvas().Overlays().Top() == nil:
		stage.Enter()
	case w.page == newTaskPage && w.form.Visible():
		w.form.Open(w.Canvas())
	case w.page == newTaskPage:
		w.welcome.Focus(w.Canvas())
	case w.page == addProjectPage:
		w.adder().Focus(w.Canvas())
	}
}

// showList keeps the task list beside the pages that are about tasks, once there are any.
func (w *Window) showList() {
	shown := w.page == taskPage || w.page == newTaskPage && !welcome.FirstRun(w.session)
	if shown != w.list.Visible() {
		kit.SetVisible(w.list, shown)
		w.inner.Refresh()
	}
}

func (w *Window) retitle() {
	name := places[w.page].title
	if w.page == taskPage {
		name = cmp.Or(w.pane.Title(), name)
	}
	if title := name + " – Drover"; title != w.Title() {
		w.SetTitle(title)
	}
}

func (w *Window) openEntry(entry sidebar.Entry) {
	if entry == sidebar.Tasks {
		w.showProject("")
		return
	}
	for p, place := range places {
		if place.entry == entry {
			w.open(p)
		}
	}
}

func (w *Window) showTask(id task.ID) {
	s := w.session
	if t, filter := w.list.Task(id), s.State().Filter; t != nil && filter != "" && !t.WorksOn(filter) {
		w.list.Filter("")
	}
	w.Canvas().Unfocus()
	if id != s.State().Task {
		s.Remember(func(state *session.State) { state.Task = id })
		w.pane.Open(id)
	}
	w.open(taskPage)
}

// leaveTask takes a task that no longer exists off the screen.
func (w *Window) leaveTask(id task.ID) {
	if id != w.session.State().Task {
		return
	}
	w.session.Remember(func(state *session.State) { state.Task = "" })
	w.pane.Open("")
	if w.page == taskPage {
		w.newTask()
	}
}

// newTask opens the form, on the project that the list is narrowed to.
func (w *Window) newTask() {
	if project, ok := w.session.Project(w.session.State().Filter); ok {
		w.form.Use(project, "")
	}
	w.form.Stay()
	w.open(newTaskPage)
}

func (w *Window) showProject(id task.ProjectID) {
	w.list.Filter(id)
	if id != "" && w.session.CountTasks(id, task.Groups()...) == 0 {
		w.newTask()
		return
	}
	w.open(taskPage)
}

func (w *Window) projectAdded(project task.Project, prompt string) {
	w.list.Filter("")
	w.form.Use(project, prompt)
	w.open(newTaskPage)
}

func (w *Window) removeProject(id task.ProjectID) {
	s := w.session
	project, _ := s.Project(id)
	undo := func() {
		session.Do(s, nil, func(ctx context.Context, c *api.Client) (err error) {
			if project.Sample {
				_, err = c.AddSample(ctx)
			} else {
				_, err = c.AddProject(ctx, api.NewProject{Path: project.Path})
			}
			return err
		}, s.Report)
	}
	session.Do(s, nil, func(ctx context.Context, c *api.Client) error { return c.RemoveProject(ctx, id) }, func(err error) {
		s.Report(err)
		if err == nil {
			s.Toast(session.Toast{Text: "Removed " + project.Name + " from Drover. Its files are untouched.", Undo: undo})
		}
	})
}

func (w *Window) dropped(_ fyne.Position, items []fyne.URI) {
	var paths []string
	for _, item := range items {
		paths = append(paths, item.Path())
	}
	addProject := func() {
		w.open(addProjectPage)
		w.adder().Add(paths[0])
	}
	isList := len(paths) == 1 && newbatch.MayHoldList(paths[0])
	switch strip := w.strip(); {
	case strip != nil:
		strip.Drop(paths, addProject)
		if isList && w.page == taskPage {
			w.offerBatch(paths[0])
		}
	case isList:
		w.open(newBatchPage)
		w.batch().AddFile(paths[0])
	case len(paths) == 1:
		addProject()
	default:
		w.session.Toast(session.Toast{Text: "Drop one folder at a time to add it as a project, or one list to make tasks of it."})
	}
}

// strip returns the attachments of the prompt on screen, or nil.
func (w *Window) strip() *attachments.Strip {
	switch {
	case w.page == taskPage:
		return w.pane.Attachments()
	case w.page == newTaskPage && len(w.session.Projects()) > 0:
		return w.form.Attachments
	}
	return nil
}

// withPrompt acts on the prompt on screen, or else on a new task's.
func (w *Window) withPrompt(do func(*attachments.Strip)) func() {
	return func() {
		if w.strip() == nil {
			w.newTask()
		}
		if strip := w.strip(); strip != nil {
			do(strip)
		}
	}
}
