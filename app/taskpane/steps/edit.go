package steps

import (
	"cmp"
	"context"

	"fyne.io/fyne/v2"

	"drover/app/agentpicker"
	"drover/app/kit"
	"drover/app/queueform"
	"drover/app/taskpane/savedialog"
	"drover/convoy/api"
	"drover/convoy/task"
)

// edit opens a dialog for all of a task that waits, or for the budget of one that has begun.
func (r *Runner) edit() {
	t := r.Task.TaskDetail
	whole := t.Allows(task.OpEditQueued)
	var dialog *kit.Popup
	refresh := func() { dialog.Refresh() }
	problem := kit.Problem()

	budget := queueform.NewBudget(func(refusal string) {
		problem.Say(refusal)
		refresh()
	})
	oldBudget := cmp.Or(t.Allowance, &task.Allowance{}).Budget
	budget.Set(oldBudget)

	after := queueform.NewAfter(r.Session, refresh)
	after.Self = t.ID
	after.Set(*cmp.Or(t.After, &task.After{}))

	prompt, forget := savedialog.Box(r.Session, "edit/"+string(t.ID), t.Prompt, 5)

	if r.editPicker == nil {
		r.editPicker = agentpicker.New(r.Session)
	}
	picker := r.editPicker
	oldOptions := r.Task.LastAttempt().Options
	oldOptions.Mode = r.chosenMode()
	picker.SetOptions(oldOptions)
	picker.OnChanged = refresh
	// Unlike a new task's, this choice does not become the usual agent.
	picker.Agent.OnPicked = func(agent string) {
		picker.Use(task.AgentID(agent))
		refresh()
	}

	form := savedialog.Form{Title: "Set this task's budget", Problem: problem, OnSaved: forget}
	form.Body = kit.Column(12, kit.NewParagraph("Once it is spent, no further turn starts. A turn under way is not cut short.", kit.Body))
	if whole {
		form.Title = "Edit this task"
		form.Body = kit.Column(12, prompt, kit.Flow(6, picker.Chips()...), picker.Notes)
	}
	if r.Task.Unstarted() {
		form.Body.Add(namedRow("After", after.Container))
	}
	form.Body.Add(namedRow("Budget", budget.Container))
	form.Read = func() savedialog.Save {
		var edit api.TaskEdit
		if budget.Value() != oldBudget {
			edit.Budget = new(budget.Value())
		}
		if whole {
			edit.Prompt = new(prompt.Text())
			edit.After = new(after.Value())
			edit.Options = new(picker.Options())
			edit.Options.TimeoutSeconds = oldOptions.TimeoutSeconds
		}
		return func(ctx context.Context, c *api.Client) (api.Task, error) { return c.EditTask(ctx, t.ID, edit) }
	}
	dialog = savedialog.Show(r.Session, r.Task, form)
	if whole {
		prompt.Focus()
	}
}

func namedRow(name string, control fyne.CanvasObject) *fyne.Container {
	return kit.Row(12, kit.Width(64, kit.NewLabel(name, kit.Body)), control)
}
