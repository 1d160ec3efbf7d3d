// Package sidebar is the window's left edge: its pages and the user's projects.
package sidebar

import (
	"errors"
	"fmt"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/theme"
	"drover/convoy/task"
)

// Entry names a fixed line of the sidebar.
type Entry int

// The entries.
const (
	Tasks Entry = iota
	Digest
	Convoys
	Schedules
	Agents
	Connections
	Usage
	AddProject
	Settings
)

// Actions are what the sidebar's lines do.
type Actions struct {
	NewTask                    func()
	Open                       func(Entry)
	ShowProject, RemoveProject func(task.ProjectID)
}

// Sidebar is the sidebar.
type Sidebar struct {
	widget.BaseWidget
	session *session.Session
	actions Actions

	current Entry
	folded  bool

	newTask     *kit.Button
	entries     map[Entry]*item
	projects    map[task.ProjectID]*item
	projectList *fyne.Container
	heading     *kit.Label
	rule        *kit.Box
	slots       *kit.Label
}

// New returns a sidebar that follows the session.
func New(s *session.Session, actions Actions) *Sidebar {
	b := &Sidebar{
		session: s, actions: actions, newTask: kit.NewButton("", kit.Primary, actions.NewTask),
		entries: map[Entry]*item{}, projectList: kit.Column(1),
		heading: kit.NewLabel("Projects", kit.Heading), rule: kit.NewLine(), slots: kit.NewLabel("", kit.Secondary),
	}
	b.newTask.Icon = theme.IconPlus
	add := func(entry Entry, icon theme.Icon, name string) {
		b.entries[entry] = newItem(icon, name, func() { actions.Open(entry) })
	}
	add(Digest, theme.IconDigest, "Digest")
	add(Tasks, theme.IconTasks, "Tasks")
	add(Convoys, theme.IconConvoy, "Convoys")
	add(Schedules, theme.IconClock, "Schedules")
	add(Agents, theme.IconAgents, "Agents")
	add(Connections, theme.IconPlug, "Connections")
	add(Usage, theme.IconUsage, "Usage")
	add(AddProject, theme.IconPlus, "Add project")
	add(Settings, theme.IconSettings, "Settings")
	b.entries[Digest].urgent = true
	b.entries[AddProject].dim = true
	b.ExtendBaseWidget(b)
	s.OnStatus(b.update)
	s.OnConnection(b.update)
	s.OnProjects(b.listProjects)
	b.update()
	return b
}

// CreateRenderer implements fyne.Widget.
func (b *Sidebar) CreateRenderer() fyne.WidgetRenderer {
	middle := kit.Column(1,
		b.entries[Digest], b.entries[Tasks],
		kit.Pad(b.heading, 14, 8, 6, 8), kit.Pad(b.rule, 8, 4, 8, 4), b.projectList, b.entries[AddProject])
	foot := kit.Column(1, b.entries[Convoys], b.entries[Schedules], b.entries[Agents], b.entries[Connections], b.entries[Usage], b.entries[Settings])
	return widget.NewSimpleRenderer(kit.Stack(
		kit.NewBox(theme.Panel, theme.Clear, 0),
		kit.Pad(kit.Column(10, b.newTask, kit.Grow(kit.Scroll(middle)), kit.Pad(b.slots, 0, 0, 0, 8), foot), 12, 8, 12, 8)))
}

// Select marks the page in view. On Tasks, the project that filters the list is marked instead.
func (b *Sidebar) Select(entry Entry) {
	b.current = entry
	b.update()
}

// SetNeeds shows how many things in the digest need the user.
func (b *Sidebar) SetNeeds(count int) {
	if digest := b.entries[Digest]; digest.count != count {
		digest.count = count
		digest.Refresh()
	}
}

// SetFolded shows icons only, or everything.
func (b *Sidebar) SetFolded(folded bool) {
	b.folded = folded
	b.update()
}

func (b *Sidebar) listProjects() {
	b.projects = map[task.ProjectID]*item{}
	b.projectList.Objects = nil
	for _, project := range b.session.Projects() {
		it := newItem(theme.IconFolder, project.Name, func() { b.actions.ShowProject(project.ID) })
		it.initial = fmt.Sprintf("%.2s", project.Name)
		it.menu = []kit.MenuItem{
			{Label: "Project settings", Action: func() { b.session.ShowProjectSettings(project.ID) }},
			{Label: "Copy path", Action: func() { fyne.CurrentApp().Clipboard().SetContent(project.Path) }},
			{Label: "Remove from Drover", Action: func() { b.actions.RemoveProject(project.ID) }},
		}
		b.projects[project.ID] = it
		b.projectList.Objects = append(b.projectList.Objects, it)
	}
	b.update()
}

func (b *Sidebar) update() {
	s := b.session
	filter := s.State().Filter
	dress := func(it *item, selected bool) {
		it.selected = selected
		it.folded = b.folded
		it.Tip = ""
		if b.folded {
			it.Tip = it.name
		}
	}
	for entry, it := range b.entries {
		dress(it, entry == b.current && (entry != Tasks || filter == ""))
	}
	b.entries[Schedules].count = s.Status().SchedulesInTrouble
	b.entries[Schedules].urgent = true
	for id, it := range b.projects {
		dress(it, b.current == Tasks && id == filter)
		it.count = s.CountTasks(id, task.Groups()...) - s.CountTasks(id, task.GroupDone)
	}

	b.newTask.Text = "New task"
	b.newTask.Tip = ""
	b.slots.Text = "Not connected"
	status := s.Status()
	client, problem := s.Client()
	switch {
	case b.folded:
		b.newTask.Text = ""
		b.newTask.Tip = "New task"
		b.slots.Text = ""
		if client != nil {
			b.slots.Text = fmt.Sprintf("%d/%d", status.Busy, status.Slots)
		}
	case client != nil:
		b.slots.Text = fmt.Sprintf("%d of %s busy", status.Busy, task.Count(status.Slots, "slot"))
	case errors.Is(problem, session.ErrStarting):
		b.slots.Text = "Starting…"
	}
	b.heading.Hidden = b.folded
	b.rule.Hidden = !b.folded
	b.Refresh()
}
