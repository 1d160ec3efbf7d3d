package tasklist

import (
	"maps"
	"slices"
	"strconv"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"

	"drover/app/kit"
	"drover/app/taskpane/steps"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// selection is the tasks that are ticked for a bulk action, and the bar that offers those.
type selection struct {
	// ticked is nil unless the user is selecting.
	ticked map[task.ID]bool
	// anchor is where a range starts.
	anchor task.ID
	// doing says what is under way.
	doing string

	begin    *kit.Button
	bar      *fyne.Container
	count    *kit.Label
	buttons  []*kit.Button
	failures *kit.Paragraph
}

// controls returns what stands between the search field and the rows.
func (l *List) controls() fyne.CanvasObject {
	s := &l.selection
	return kit.Pad(kit.Column(8, kit.Flow(4, l.filters.state, l.filters.agent, s.begin), s.bar), 6, 8, 4, 8)
}

func (l *List) makeSelection() {
	s := &l.selection
	s.begin = kit.NewButton("Select", kit.Quiet, func() { l.tick() })
	s.begin.Tip = "Act on several tasks at once"
	s.count = kit.NewLabel("", kit.Strong)
	s.failures = kit.Problem()
	s.failures.MaxLines = 12
	actions := container.NewGridWithColumns(2)
	for _, step := range steps.BulkSteps() {
		button := kit.NewButton("", kit.Plain, func() { l.begin(step) })
		s.buttons = append(s.buttons, button)
		actions.Add(button)
	}
	top := kit.Row(0, s.count, kit.NewButton("All", kit.Link, l.SelectAll), kit.NewButton("Cancel", kit.Link, func() { l.EndSelection() }))
	s.bar = kit.Stack(kit.NewBox(theme.Panel, theme.Line, theme.CardRadius), kit.Pad(kit.Column(4, top, actions, s.failures), 4, 8, 8, 8))
	s.bar.Hide()
}

func (l *List) tick(ids ...task.ID) {
	s := &l.selection
	if s.ticked == nil {
		s.ticked = map[task.ID]bool{}
	}
	for _, id := range ids {
		s.ticked[id] = true
	}
	l.rebuild()
}

func (l *List) shownIDs() (ids []task.ID) {
	for _, line := range l.lines {
		if line.task != nil {
			ids = append(ids, line.task.ID)
		}
	}
	return ids
}

// SelectAll ticks every task in the list.
func (l *List) SelectAll() { l.tick(l.shownIDs()...) }

// ToggleOpen ticks the open task, or clears its tick.
func (l *List) ToggleOpen() { l.toggle(l.selected) }

func (l *List) toggle(id task.ID) {
	s := &l.selection
	s.anchor = id
	if !s.ticked[id] {
		l.tick(id)
		return
	}
	delete(s.ticked, id)
	l.rebuild()
}

// EndSelection clears the ticks, and reports whether the user was selecting.
func (l *List) EndSelection() bool {
	s := &l.selection
	if s.ticked == nil {
		return false
	}
	s.ticked = nil
	s.anchor = ""
	s.failures.Say("")
	l.rebuild()
	return true
}

// selectable gives a task's row its tick, and returns what a click on it does.
func (l *List) selectable(line line, look *look) (tapped func()) {
	s := &l.selection
	id := line.task.ID
	if s.ticked[id] {
		look.mark = kit.Mark{Icon: theme.IconBoxTicked, Color: theme.Accent}
	} else if s.ticked != nil {
		look.mark = kit.Mark{Icon: theme.IconBox, Color: theme.Dim}
	}
	return func() {
		var held fyne.KeyModifier
		if driver, ok := fyne.CurrentApp().Driver().(desktop.Driver); ok {
			held = driver.CurrentKeyModifiers()
		}
		switch {
		case held&fyne.KeyModifierShift != 0:
			l.tickThrough(id)
		case held&fyne.KeyModifierShortcutDefault != 0 || s.ticked != nil:
			l.toggle(id)
		default:
			line.tapped()
		}
	}
}

// tickThrough ticks from the last task that was clicked, or else the open one.
func (l *List) tickThrough(id task.ID) {
	shown := l.shownIDs()
	from := slices.Index(shown, l.selection.anchor)
	to := slices.Index(shown, id)
	if from < 0 {
		from = slices.Index(shown, l.selected)
	}
	if from < 0 {
		from = to
	}
	l.tick(shown[min(from, to) : max(from, to)+1]...)
}

// eligible returns the ticked tasks that a step applies to, from the top of the list.
func (l *List) eligible(step steps.Bulk) (tasks []api.Task) {
	for _, line := range l.lines {
		if t := line.task; t != nil && l.selection.ticked[t.ID] && step.AppliesTo(t) {
			tasks = append(tasks, *t)
		}
	}
	return tasks
}

// showSelection follows a change of the rows. A task that is no longer listed
// loses its tick, so that nothing is done to what cannot be seen.
func (l *List) showSelection() {
	s := &l.selection
	selecting := s.ticked != nil
	offered := s.ticked == nil && len(l.lines) > 0
	if !selecting && !s.bar.Visible() && offered == s.begin.Visible() {
		return
	}
	shown := map[task.ID]bool{}
	for _, id := range l.shownIDs() {
		shown[id] = true
	}
	maps.DeleteFunc(s.ticked, func(id task.ID, _ bool) bool { return !shown[id] })
	s.count.Text = s.doing
	switch {
	case s.doing != "":
	case len(s.ticked) == 0:
		s.count.Text = "Click tasks to select"
	default:
		s.count.Text = strconv.Itoa(len(s.ticked)) + " selected"
	}
	for i, step := range steps.BulkSteps() {
		// The buttons keep their places, so that rows do not move under the pointer.
		n := len(l.eligible(step))
		why := ""
		s.buttons[i].Text = step.Label
		switch {
		case s.doing != "":
			why = s.doing
		case n == 0:
			why = step.Needs
		default:
			s.buttons[i].Text += " " + strconv.Itoa(n)
		}
		s.buttons[i].SetDisabled(why)
	}
	kit.SetVisible(s.bar, selecting)
	kit.SetVisible(s.begin, offered)
	l.Refresh()
}
