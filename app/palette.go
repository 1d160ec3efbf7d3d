package app

import (
	"context"
	"slices"
	"strconv"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

func (w *Window) showPalette() {
	var options []kit.Option
	arrow := kit.Mark{Icon: theme.IconRight, Color: theme.Dim}
	actions := map[string]func(){}
	// Values have a space in front, so that no typed text equals one and jumps the order.
	add := func(option kit.Option, run func()) {
		option.Value = " " + strconv.Itoa(len(options))
		options = append(options, option)
		actions[option.Value] = run
	}
	if w.toast.undo.Visible() && w.toast.layer.Visible() {
		add(kit.Option{Label: "Undo", Detail: w.toast.text.Text, Mark: arrow}, w.toast.undo.OnTapped)
	}
	for _, m := range w.menus() {
		for _, c := range slices.Concat(m.sections...) {
			if c.key != fyne.KeyK && c.key != fyne.KeyEscape {
				add(kit.Option{Label: c.name, Hint: c.keys(), Mark: arrow}, c.run)
			}
		}
	}
	listed := w.list.Options()
	for _, option := range listed {
		add(option, func() { w.showTask(task.ID(option.Value)) })
	}
	// After the tasks, so that Enter on a task's name never merges or discards.
	if w.page == taskPage {
		for _, step := range w.pane.Steps() {
			add(kit.Option{Label: step.Label, Hint: "This task", Mark: arrow}, step.Action)
		}
	}
	for _, project := range w.session.Projects() {
		folder := kit.Mark{Icon: theme.IconFolder, Color: theme.Dim}
		add(kit.Option{Label: "Show project " + project.Name, Mark: folder}, func() { w.showProject(project.ID) })
		add(kit.Option{Label: "Configure project " + project.Name, Mark: folder}, func() { w.showProjectSettings(project.ID) })
		add(kit.Option{Label: "Remove project " + project.Name, Mark: folder}, func() { w.removeProject(project.ID) })
	}
	var chooser *kit.Chooser
	var searching session.Latest
	chooser = kit.ShowChooser(w.Canvas(), nil, kit.Choices{
		Options: options, Search: "Type a command, a task or a project", Width: 560,
		OnPicked: func(value string) {
			searching.Cancel()
			actions[value]()
		},
		OnSearch: func(text string) {
			chooser.SetOptions(options)
			w.searchHistory(&searching, text, func(found []api.Task) {
				// Last, so that what Enter would pick does not change as they arrive.
				more := slices.Clone(options)
				for _, t := range found {
					if !slices.ContainsFunc(listed, func(o kit.Option) bool { return o.Value == string(t.ID) && o.Matches(text) }) {
						value := " task " + string(t.ID)
						more = append(more, kit.Option{Value: value, Label: t.Title, Hint: t.Label(), Mark: kit.TaskMark(t), Found: true})
						actions[value] = func() { w.showTask(t.ID) }
					}
				}
				chooser.SetOptions(more)
			})
		},
	}, "")
}

// paletteFinds is how many tasks the palette takes from a search of all history.
const paletteFinds = 30

func (w *Window) searchHistory(latest *session.Latest, text string, show func([]api.Task)) {
	latest.Cancel()
	if text == "" {
		return
	}
	session.Call(w.session, latest, func(ctx context.Context, c *api.Client) (api.TaskPage, error) {
		return c.Tasks(ctx, api.TaskQuery{Search: text, Limit: paletteFinds})
	}, func(page api.TaskPage, _ error) {
		// Without an engine the commands still work, and the window says why there is none.
		show(page.Tasks)
	})
}
