package taskpane

import (
	"cmp"
	"context"

	"fyne.io/fyne/v2"

	"drover/app/agentpicker"
	"drover/app/kit"
	"drover/app/queueform"
	"drover/app/session"
	"drover/convoy/api"
	"drover/convoy/task"
)

// textBox returns a box whose text is kept under key until forget is called.
func (p *Pane) textBox(key, text string) (box *kit.Prompt, forget func()) {
	return p.textBoxOf(key, text, 5)
}

func (p *Pane) textBoxOf(key, text string, rows int) (box *kit.Prompt, forget func()) {
	box = kit.NewPrompt("", rows, kit.Row(0))
	box.SetText(cmp.Or(p.session.Draft(key), text))
	box.OnChanged = func(text string) { p.session.SetDraft(key, text) }
	return box, func() { p.session.SetDraft(key, "") }
}

// saveDialog stays open, with the refusal, until the work that prepare returns has succeeded.
func (p *Pane) saveDialog(title string, body *fyne.Container, problem *kit.Paragraph, saved func(), prepare func() func(context.Context, *api.Client) (api.Task, error)) *kit.Popup {
	save := kit.NewButton("Save", kit.Primary, nil)
	body.Add(problem)
	dialog := kit.ShowDialog(kit.CanvasOf(p), title, body, save)
	save.OnTapped = func() {
		session.Call(p.session, nil, prepare(), func(t api.Task, err error) {
			if err != nil {
				problem.Say(err.Error())
				dialog.Refresh()
				return
			}
			dialog.Close()
			saved()
			p.update(t)
		})
	}
	return dialog
}

// offerEdit edits all of a task that waits, or the budget of one that has begun.
func (p *Pane) offerEdit() {
	t, whole, problem := p.task, p.editable(), kit.Problem()
	var dialog *kit.Popup
	refresh := func() { dialog.Refresh() }
	row := func(name string, control fyne.CanvasObject) *fyne.Container {
		return kit.Row(12, kit.Width(64, kit.NewLabel(name, kit.Body)), control)
	}
	budget, after := queueform.NewBudget(func(refusal string) { problem.Say(refusal); refresh() }), queueform.NewAfter(p.session, refresh)
	shown := cmp.Or(t.Allowance, &task.Allowance{}).Budget
	budget.Set(shown)
	after.Self = t.ID
	after.Set(*cmp.Or(t.After, &task.After{}))
	prompt, forget := p.textBox("edit/"+string(t.ID), t.Prompt)
	if p.editPicker == nil {
		p.editPicker = agentpicker.New(p.session)
	}
	picker, options := p.editPicker, t.History[len(t.History)-1].Options
	picker.SetOptions(options)
	// Unlike a new task's, this choice does not become the usual agent.
	picker.OnChanged, picker.Agent.OnPicked = refresh, func(agent string) { picker.Use(task.AgentID(agent)); refresh() }

	title, body := "Set this task's budget", kit.Column(12, kit.NewParagraph("Once it is spent, no further turn starts. A turn under way is not cut short.", kit.Body))
	if whole {
		title, body = "Edit this task", kit.Column(12, prompt, kit.Flow(6, picker.Chips()...), picker.Notes)
	}
	if whole && p.unbegun() {
		body.Add(row("After", after.Container))
	}
	body.Add(row("Budget", budget.Container))
	dialog = p.saveDialog(title, body, problem, forget, func() func(context.Context, *api.Client) (api.Task, error) {
		var edit api.TaskEdit
		if budget.Value() != shown {
			edit.Budget = new(budget.Value())
		}
		if whole {
			edit.Prompt, edit.Options, edit.After = new(prompt.Text()), new(picker.Options()), new(after.Value())
			edit.Options.TimeoutSeconds = options.TimeoutSeconds
		}
		return func(ctx context.Context, c *api.Client) (api.Task, error) { return c.EditTask(ctx, t.ID, edit) }
	})
	if whole {
		prompt.Focus()
	}
}
