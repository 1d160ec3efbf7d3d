package queueform

import (
	"slices"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

const onceMerged = "merged"

// After chooses the tasks to follow, and how long to wait for them.
type After struct {
	*fyne.Container
	// Self is left out of the choices.
	Self task.ID

	task, when *kit.Picker
	loading    session.Latest
	open       []api.Task
	chosen     []task.ID
}

// NewAfter calls changed after each choice.
func NewAfter(s *session.Session, changed func()) *After {
	a := &After{}
	a.task = kit.NewPicker("No other task", func(id string) {
		a.toggle(task.ID(id))
		changed()
	})
	a.when = kit.NewPicker("", func(string) { changed() })
	a.task.Search = "Find a task"
	a.task.Width = 420
	a.when.Width = 380
	a.task.OnSearch = func(text string) {
		if text == "" {
			session.Call(s, &a.loading, session.OpenTasks, a.list)
		}
	}
	a.Container = kit.Row(8, kit.Width(160, a.task), kit.Width(148, a.when))
	a.Set(task.After{})
	return a
}

func (a *After) list(open []api.Task, err error) {
	a.open = open
	a.show()
	if err != nil {
		a.task.SetNote(err.Error())
	}
}

// toggle adds a task to those that are followed, or takes it out. With no task, it takes them all out.
func (a *After) toggle(id task.ID) {
	after := a.Value()
	switch {
	case id == "":
		a.Set(task.After{})
	case slices.Contains(a.chosen, id):
		a.Set(after.Without(id))
	default:
		a.Set(task.AfterAll(append(after.Tasks(), id), after.Merged))
	}
}

// Set shows the predecessors.
func (a *After) Set(after task.After) {
	a.chosen = after.Tasks()
	a.when.SetValue("")
	if after.Merged {
		a.when.SetValue(onceMerged)
	}
	a.show()
}

func (a *After) show() {
	options := []kit.Option{{Label: a.task.Placeholder}}
	listed := map[task.ID]bool{a.Self: true}
	ticked := kit.Mark{Icon: theme.IconBoxTicked, Color: theme.Accent}
	for _, t := range a.open {
		option := kit.Option{Value: string(t.ID), Label: t.Title, Hint: t.Label(), Mark: kit.TaskMark(t)}
		if slices.Contains(a.chosen, t.ID) {
			option.Mark = ticked
		}
		if !listed[t.ID] {
			options = append(options, option)
		}
		listed[t.ID] = true
	}
	// One that has been discarded must be there to be taken out.
	for _, id := range a.chosen {
		if !listed[id] {
			options = append(options, kit.Option{Value: string(id), Label: "Task " + string(id), Mark: ticked})
		}
	}
	a.task.SetOptions(options)
	a.task.SetValue(string(a.Value().Task))
	a.task.SetNote("Choose again to wait for one more task, or for one less.")
	when := []kit.Option{
		{Label: "Once it is ready", Detail: "Starts from that task's result"},
		{Value: onceMerged, Label: "Once it is merged", Detail: "Starts from the branch that it was merged into"},
	}
	if len(a.chosen) > 1 {
		a.task.SetValue(task.Count(len(a.chosen), "task"))
		when = []kit.Option{
			{Label: "Once all are ready", Detail: "Starts from their results together"},
			{Value: onceMerged, Label: "Once all merge", Detail: "Starts from the branch that they were merged into"},
		}
	}
	a.when.SetOptions(when)
	kit.SetVisible(a.when, len(a.chosen) > 0)
}

// Value returns the predecessors that are shown.
func (a *After) Value() task.After { return task.AfterAll(a.chosen, a.when.Value() == onceMerged) }

// Project returns the project of the first task that was picked, or "".
func (a *After) Project() task.ProjectID {
	if at := slices.IndexFunc(a.open, func(t api.Task) bool { return t.ID == a.Value().Task }); at >= 0 {
		return a.open[at].Project
	}
	return ""
}
