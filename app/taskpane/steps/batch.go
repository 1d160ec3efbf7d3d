package steps

import (
	"context"
	"time"

	"drover/app/kit"
	"drover/app/queueform"
	"drover/app/session"
	"drover/app/taskpane/savedialog"
	"drover/convoy/api"
	"drover/convoy/task"
)

// editBatch opens a dialog for the start, the deadline and the budget of the task's batch.
func (r *Runner) editBatch() {
	id := r.Task.ID
	batch := r.Task.Batch
	session.Call(r.Session, nil, func(ctx context.Context, c *api.Client) (api.Batch, error) {
		return c.Batch(ctx, batch)
	}, func(b api.Batch, err error) {
		r.Session.Report(err)
		if err == nil && r.Task.Is(id) {
			r.showBatchLimits(id, b)
		}
	})
}

func (r *Runner) showBatchLimits(id task.ID, b api.Batch) {
	var dialog *kit.Popup
	problem := kit.Problem()
	start := kit.NewField("Now, or such as 22:00")
	start.Text = asTyped(b.Start)
	deadline := kit.NewField("None, or such as 7am")
	deadline.Text = asTyped(b.Deadline)
	budget := queueform.NewBudget(func(refusal string) {
		problem.Say(refusal)
		dialog.Refresh()
	})
	budget.Set(b.Budget)
	about := "They hold for the " + task.Count(len(b.Members), "task") + " of “" + task.OneLine(b.Title, 60) + "”. A turn under way is not cut short."
	form := savedialog.Form{Title: "Change the batch's limits", Problem: problem, OnSaved: func() {}}
	form.Body = kit.Column(12, kit.NewParagraph(about, kit.Body),
		namedRow("Start", kit.Grow(start)), namedRow("Deadline", kit.Grow(deadline)), namedRow("Budget", budget.Container))
	form.Read = func() savedialog.Save {
		limits, unreadable := task.ParseWindow(start.Text, deadline.Text, r.Session.Now())
		edit := api.BatchEdit{Start: &limits.Start, Deadline: &limits.Deadline, Budget: new(budget.Value())}
		return func(ctx context.Context, c *api.Client) (api.Task, error) {
			if unreadable != nil {
				return api.Task{}, unreadable
			}
			if _, err := c.EditBatch(ctx, b.ID, edit); err != nil {
				return api.Task{}, err
			}
			detail, err := c.Task(ctx, id)
			return detail.Task, err
		}
	}
	dialog = savedialog.Show(r.Session, r.Task, form)
	kit.Focus(start)
}

// asTyped writes a time so that [task.ParseTime] reads it back.
func asTyped(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return at.Local().Format("2006-01-02 15:04")
}
