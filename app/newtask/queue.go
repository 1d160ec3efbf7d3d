package newtask

import (
	"cmp"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/queueform"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// queuePart is what the form asks of the queue.
type queuePart struct {
	after  *queueform.After
	budget *queueform.Budget
	draft  *kit.Button

	autopilot queueform.Autopilot
	// onAutopilot shows even while More is folded, since the autopilot spends tokens.
	onAutopilot *fyne.Container
}

func (f *Form) makeQueuePart() {
	q := &f.queue
	q.after = queueform.NewAfter(f.session, func() {
		if project, known := f.session.Project(q.after.Project()); known {
			f.Use(project, "")
		}
		// A follower starts from its predecessor, whatever base was chosen.
		f.more.summary.Hidden = q.after.Value().Task != ""
		f.more.line.Hidden = f.more.summary.Hidden
		f.Refresh()
	})
	q.budget = queueform.NewBudget(func(refusal string) {
		f.problem.Say(refusal)
		f.Refresh()
	})
	q.draft = kit.NewButton("Save as draft", kit.Quiet, func() { f.create(true) })
	q.autopilot = queueform.NewAutopilot(f.update)
	q.onAutopilot = fact(theme.IconClock, kit.NewLabel("On autopilot: Drover sees it through, and merges nothing without you.", kit.Secondary))
	f.more.rows.Add(kit.Setting("Autopilot", kit.Width(160, q.autopilot.Picker), kit.NewParagraph(queueform.AutopilotPurpose, kit.Secondary)))
	f.more.rows.Add(kit.Setting("After", q.after.Container, kit.NewParagraph("", kit.Secondary)))
	f.more.rows.Add(kit.Setting("Budget", q.budget.Container, kit.NewParagraph("Once spent, no further turn starts.", kit.Secondary)))
}

func (q *queuePart) fill(request *api.NewTask) {
	after := q.after.Value()
	request.Follow(after)
	request.Autopilot = q.autopilot.Choice()
	request.Budget = q.budget.Value()
	if after.Task != "" {
		request.Base = ""
	}
}

// forgetPredecessor keeps the next task from following the same one unnoticed.
func (f *Form) forgetPredecessor() {
	f.queue.after.Set(task.After{})
	f.more.summary.Hidden = false
	f.more.line.Hidden = false
}

func (f *Form) describeAutopilot() {
	ofProject := f.settings.questions.Project().Settings.Autopilot
	f.queue.onAutopilot.Hidden = !*cmp.Or(f.queue.autopilot.Choice(), &ofProject)
}
