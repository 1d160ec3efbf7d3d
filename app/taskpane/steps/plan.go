package steps

import (
	"context"
	"fmt"

	"drover/app/kit"
	"drover/app/taskpane/current"
	"drover/app/taskpane/savedialog"
	"drover/convoy/api"
	"drover/convoy/task"
)

// The size of the box in which a plan is edited. It fits the smallest window.
const planWidth, planRows = 680, 16

// planDialog shows a held plan to be edited, and approved whole or step by step.
type planDialog struct {
	runner *Runner
	id     task.ID
	popup  *kit.Popup
	box    *kit.Prompt
	// forget drops the box's draft.
	forget        func()
	note, problem *kit.Paragraph
	parallel      *kit.Check
	split         *kit.Button
}

func (r *Runner) reviewPlan() {
	t := r.Task
	if t.Plan == nil {
		return
	}
	d := &planDialog{
		runner: r, id: t.ID, note: kit.NewParagraph("", kit.Secondary), problem: kit.Problem(),
		parallel: kit.NewCheck("Run the steps side by side, instead of each from the one before", nil),
	}
	d.box, d.forget = savedialog.Box(r.Session, fmt.Sprintf("plan/%s/%d", t.ID, t.Plan.Attempt), t.Plan.Text, planRows)
	d.split = kit.NewButton("", kit.Plain, func() { d.approve(api.Approval{Split: true, Parallel: d.parallel.Checked}) })
	d.countSteps()
	save := kit.NewButton("Save", kit.Plain, d.save)
	approve := kit.NewButton("Approve as one task", kit.Primary, func() { d.approve(api.Approval{}) })
	body := kit.Width(planWidth, kit.Column(8, d.box, d.note, d.parallel, d.problem))
	d.popup = kit.ShowDialog(t.Canvas(), "Review the plan", body, save, d.split, approve)

	keepDraft := d.box.OnChanged
	d.box.OnChanged = func(text string) {
		keepDraft(text)
		before := d.split.Text + d.note.Text
		d.countSteps()
		if d.split.Text+d.note.Text != before {
			d.popup.Refresh()
		}
	}
	d.box.Focus()
}

// countSteps says into how many tasks the plan can be split, or why it cannot.
func (d *planDialog) countSteps() {
	steps := len(task.PlanSteps(d.box.Text()))
	obstacle := task.SplitProblem(steps)
	d.split.SetDisabled(obstacle)
	d.parallel.Hidden = obstacle != ""
	if obstacle != "" {
		d.split.Text = "Approve as several tasks"
		d.note.Text = obstacle
		return
	}
	d.split.Text = "Approve as " + task.Count(steps, "task")
	d.note.Text = "As several tasks, each step gets its own worktree, and this task then combines their work."
}

func (d *planDialog) save() {
	d.submit(func(ctx context.Context, c *api.Client, plan string) (api.Task, error) {
		return c.EditPlan(ctx, d.id, plan)
	})
}

func (d *planDialog) approve(approval api.Approval) {
	if composer := d.runner.Composer; composer != nil {
		approval.Mode = composer.Picker.Amend(api.Continuation{}).Mode
	}
	d.submit(func(ctx context.Context, c *api.Client, plan string) (api.Task, error) {
		approval.Plan = plan
		return c.ApprovePlan(ctx, d.id, approval)
	})
}

// submit leaves the dialog open, with the refusal, until send has succeeded.
func (d *planDialog) submit(send func(ctx context.Context, c *api.Client, plan string) (api.Task, error)) {
	plan, err := task.CleanPlan(d.box.Text())
	if err != nil {
		d.refused(err)
		return
	}
	d.runner.Task.Perform(current.Request{
		Task: d.id, Doing: "Saving…", OnError: d.refused,
		Call: func(ctx context.Context, c *api.Client) (api.Closed, error) {
			return current.WithoutNotes(send(ctx, c, plan))
		},
		OnSuccess: func() {
			d.popup.Close()
			d.forget()
		},
	})
}

func (d *planDialog) refused(err error) {
	d.problem.Say(err.Error())
	d.popup.Refresh()
}
