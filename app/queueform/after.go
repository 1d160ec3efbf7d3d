package queueform

import (
	"slices"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/convoy/api"
	"drover/convoy/task"
)

const onceMerged = "merged"

// After chooses the task to follow, and how long to wait for it.
type After struct {
	*fyne.Container
	// Self is left out of the choices.
	Self task.ID

	task, when *kit.Picker
	loading    session.Latest
	open       []api.Task
}

// NewAfter calls changed after each choice.
func NewAfter(s *session.Session, changed func()) *After {
	a := &After{}
	picked := func(string) {
		a.Set(a.Value())
		changed()
	}
	a.task = kit.NewPicker("No other task", picked)
	a.when = kit.NewPicker("", picked)
	a.task.Search = "Find a task"
	a.task.Width = 420
	a.when.Width = 380
	a.when.Options = []kit.Option{
		{Label: "Once it is ready", Detail: "Starts from that task's result"},
		{Value: onceMerged, Label: "Once it is merged", Detail: "Starts from the branch that it was merged into"},
	}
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
	options := []kit.Option{{Label: a.task.Placeholder}}
	for _, t := range open {
		if t.ID != a.Self {
			options = append(options, kit.Option{Value: string(t.ID), Label: t.Title, Hint: t.Label(), Mark: kit.TaskMark(t)})
		}
	}
	a.task.SetOptions(options)
	if err != nil {
		a.task.SetNote(err.Error())
	}
}

// Set shows a predecessor.
func (a *After) Set(after task.After) {
	a.task.SetValue(string(after.Task))
	a.when.SetValue("")
	if after.Merged {
		a.when.SetValue(onceMerged)
	}
	kit.SetVisible(a.when, after.Task != "")
}

// Value returns the predecessor that is shown.
func (a *After) Value() task.After {
	id := task.ID(a.task.Value())
	return task.After{Task: id, Merged: id != "" && a.when.Value() == onceMerged}
}

// Project returns the project of the task that was picked, or "".
func (a *After) Project() task.ProjectID {
	if at := slices.IndexFunc(a.open, func(t api.Task) bool { return t.ID == a.Value().Task }); at >= 0 {
		return a.open[at].Project
	}
	return ""
}
