// Package tasklist is the list that answers "what needs me?".
package tasklist

import (
	"fmt"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// List is the tasks in their groups, under a search field.
type List struct {
	widget.BaseWidget
	model
	// OnMergeSeveral is offered above the ready tasks, when there are several.
	OnMergeSeveral func()

	session         *session.Session
	loading, paging session.Latest
	// next is where the following page of done tasks starts.
	next     string
	selected task.ID
	lines    []line

	filters   filters
	selection selection
	search    *kit.Field
	rows      *kit.List[*row]
	empty     *fyne.Container
	emptyText *kit.Paragraph
	emptyStep *kit.Button
	newTask   func()
}

// New returns a list that follows the session. newTask is what an empty list offers.
func New(s *session.Session, newTask func()) *List {
	l := &List{
		session: s, newTask: newTask, model: model{tasks: map[task.ID]*api.Task{}, heard: map[task.ID]bool{}},
		search: kit.NewField("Search tasks"), rows: kit.NewList[*row](),
		emptyText: kit.NewParagraph("", kit.Secondary), emptyStep: kit.NewButton("", kit.Plain, nil),
	}
	l.empty = kit.Pad(kit.Column(8, l.emptyText, kit.Row(0, l.emptyStep)), 12, 16, 0, 16)
	l.empty.Hide()
	l.search.OnChanged = func(string) {
		l.requery()
		l.rows.Reveal(0)
	}
	l.search.OnKey = l.searchKey
	l.rows.Length = func() int { return len(l.lines) }
	l.rows.Create = newRow
	l.rows.Update = l.fill
	l.rows.Height = func(i int) float32 {
		if l.lines[i].task == nil {
			return theme.Scale(34)
		}
		return theme.Scale(50)
	}
	l.makeFilters()
	l.makeSelection()
	l.ExtendBaseWidget(l)
	s.OnConnected(l.load)
	s.OnTask(l.hear)
	s.OnForgotten(func(id task.ID) {
		delete(l.tasks, id)
		l.rebuild()
	})
	s.OnStatus(l.rebuild)
	s.OnAgents(l.rows.Reload)
	s.OnSecond(l.rows.Reload)
	return l
}

// CreateRenderer implements fyne.Widget.
func (l *List) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(kit.Column(0, kit.Pad(l.search, 12, 8, 0, 8), l.controls(), kit.Grow(l.rows, l.empty)))
}

func (l *List) doneShown() bool { return l.session.State().DoneOpen || l.narrowed() }

func (l *List) rebuild() {
	groups := l.grouped(l.query())
	l.lines = l.lines[:0]
	for _, group := range task.Groups() {
		tasks := groups[group]
		if group == task.GroupQueued {
			inQueueOrder(tasks, l.session.Status().Queue.Order)
		}
		heading := line{heading: fmt.Sprintf("%s · %d", group.Label(), len(tasks))}
		switch {
		case group == task.GroupReady && len(tasks) > 1 && l.OnMergeSeveral != nil:
			heading.link = "Merge several…"
			heading.follow = l.OnMergeSeveral
		case group == task.GroupQueued && l.paused(len(tasks)):
			l.lines = append(l.lines, line{heading: "Paused", link: "Resume the queue", follow: func() { l.session.PauseQueue(false) }})
		case group == task.GroupQueued:
			heading.link = "Pause the queue"
			heading.follow = func() { l.session.PauseQueue(true) }
		}
		if group == task.GroupDone {
			heading, tasks = l.doneHeading(tasks)
		} else if len(tasks) == 0 {
			continue
		}
		if group == task.GroupDone && heading.heading != "" && len(l.lines) == 0 && !l.narrowed() && !l.loading.Busy() {
			l.lines = append(l.lines, line{heading: "Nothing is open", link: "Describe a task", follow: l.newTask})
		}
		if heading.heading != "" {
			l.lines = append(l.lines, heading)
		}
		for _, t := range tasks {
			l.lines = append(l.lines, line{task: t, tapped: func() { l.session.ShowTask(t.ID) }})
		}
	}
	if l.next != "" {
		l.lines = append(l.lines, line{heading: "Show more", chevron: theme.IconDown, tapped: l.loadDone})
	}
	l.showSelection()
	l.rows.Reload()
	l.explainEmpty()
}

func (l *List) doneHeading(loaded []*api.Task) (line, []*api.Task) {
	q := l.query()
	total := l.session.CountTasks(q.Project, task.GroupDone)
	switch {
	case total == 0, l.narrowed() && len(loaded) == 0:
		return line{}, nil
	case l.narrowed():
		return line{heading: task.GroupDone.Label()}, loaded
	}
	heading := line{heading: fmt.Sprintf("%s · %d", task.GroupDone.Label(), total), chevron: theme.IconDown, tapped: l.ToggleDone}
	if !l.doneShown() {
		heading.chevron = theme.IconRight
		loaded = nil
	}
	return heading, loaded
}

func (l *List) explainEmpty() {
	client, _ := l.session.Client()
	empty := len(l.lines) == 0 && client != nil && !l.loading.Busy() && !l.paging.Busy() && !l.filters.finding.Busy()
	kit.SetVisible(l.empty, empty)
	if !empty {
		return
	}
	l.emptyText.Text = "Tasks appear here, with those that need you first."
	l.emptyStep.Text = "Describe a task"
	l.emptyStep.OnTapped = l.newTask
	if l.narrowed() {
		l.emptyText.Text = "No task matches, in all of the history."
		l.emptyStep.Text = "Clear the search"
		l.emptyStep.OnTapped = l.clearSearch
	}
	l.empty.Refresh()
}

func (l *List) fill(i int, r *row) {
	line := l.lines[i]
	now := look{heading: true, title: line.heading, link: line.link, mark: kit.Mark{Icon: line.chevron, Color: theme.Dim}}
	if line.task != nil {
		now = describe(l.session, line.task, l.awaited(line.task))
		now.selected = line.task.ID == l.selected
		line.tapped = l.selectable(line, &now)
	}
	r.tapped = line.tapped
	r.button.OnTapped = line.follow
	if r.look != now {
		r.look = now
		r.Refresh()
	}
}

func (l *List) selectedLine() int {
	return slices.IndexFunc(l.lines, func(line line) bool { return line.task != nil && line.task.ID == l.selected })
}

// Select marks a task and scrolls to it. An empty id marks none.
func (l *List) Select(id task.ID) {
	l.selected = id
	l.rows.Reload()
	if i := l.selectedLine(); i > 0 {
		l.rows.Reveal(i - 1)
		l.rows.Reveal(i)
	}
}

// Filter narrows the list to a project or, for an empty id, widens it to all.
func (l *List) Filter(id task.ProjectID) {
	l.session.Remember(func(state *session.State) { state.Filter = id })
	l.requery()
}

// ToggleDone folds or unfolds the done tasks.
func (l *List) ToggleDone() {
	l.session.Remember(func(state *session.State) { state.DoneOpen = !state.DoneOpen })
	l.requery()
}

// Search gives the search field the keyboard.
func (l *List) Search() { kit.Focus(l.search) }

func (l *List) searchKey(key fyne.KeyName) bool {
	switch {
	case key == fyne.KeyDown, key == fyne.KeyReturn, key == fyne.KeyEnter:
		l.Step(1)
	case key == fyne.KeyEscape && l.search.Text != "":
		l.search.SetText("")
	default:
		return false
	}
	return true
}

// Step opens the next task in view, or for -1 the one before. Past the last, it loads more.
func (l *List) Step(by int) {
	from := l.selectedLine()
	if from < 0 && by < 0 {
		from = len(l.lines)
	}
	for i := from + by; i >= 0 && i < len(l.lines); i += by {
		if l.lines[i].task != nil {
			l.lines[i].tapped()
			return
		}
	}
	if by > 0 && l.next != "" {
		l.loadDone()
	}
}

// NextNeedingYou returns the task after the selected one that needs the user
// or is ready for review, whatever the filter.
func (l *List) NextNeedingYou() (task.ID, bool) {
	groups := l.grouped(api.TaskQuery{})
	waiting := slices.Concat(groups[task.GroupNeedsYou], groups[task.GroupReady])
	if len(waiting) == 0 {
		return "", false
	}
	at := slices.IndexFunc(waiting, func(t *api.Task) bool { return t.ID == l.selected })
	return waiting[(at+1)%len(waiting)].ID, true
}

// First returns the task at the top of a group, whatever the filter, or "".
func (l *List) First(group task.Group) task.ID {
	if tasks := l.grouped(api.TaskQuery{})[group]; len(tasks) > 0 {
		return tasks[0].ID
	}
	return ""
}

// Task returns a task that the list has loaded, or nil.
func (l *List) Task(id task.ID) *api.Task { return l.tasks[id] }

// Options returns every loaded task, in the list's order, for a chooser.
func (l *List) Options() []kit.Option {
	groups := l.grouped(api.TaskQuery{})
	var options []kit.Option
	for _, group := range task.Groups() {
		for _, t := range groups[group] {
			options = append(options, kit.Option{Value: string(t.ID), Label: t.Title, Hint: t.Label(), Mark: kit.TaskMark(*t)})
		}
	}
	return options
}
