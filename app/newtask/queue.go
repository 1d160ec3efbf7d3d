package newtask

import (
	"drover/app/kit"
	"drover/app/queueform"
	"drover/convoy/api"
	"drover/convoy/task"
)

// queuePart is what the form asks of the queue.
type queuePart struct {
	after  *queueform.After
	budget *queueform.Budget
	draft  *kit.Button
}

func (f *Form) makeQueuePart() {
	q := &f.queue
	q.after = queueform.NewAfter(f.session, func() {
		// A follower starts from its predecessor, whatever base was chosen.
		f.more.summary.Hidden = q.after.Value().Task != ""
		if project, known := f.session.Project(q.after.Project()); known {
			f.Use(project, "")
		}
		f.Refresh()
	})
	q.budget = queueform.NewBudget(func(refusal string) {
		f.problem.Say(refusal)
		f.Refresh()
	})
	q.draft = kit.NewButton("Save as draft", kit.Quiet, func() { f.create(true) })
	f.more.rows.Add(kit.Setting("After", q.after.Container, kit.NewParagraph("", kit.Secondary)))
	f.more.rows.Add(kit.Setting("Budget", q.budget.Container, kit.NewParagraph("Once spent, no further turn starts.", kit.Secondary)))
}

func (q *queuePart) fill(request *api.NewTask) {
	after := q.after.Value()
	request.After = after.Task
	request.AfterMerge = after.Merged
	request.Budget = q.budget.Value()
	if after.Task != "" {
		request.Base = ""
	}
}

// forgetPredecessor keeps the next task from following the same one unnoticed.
func (f *Form) forgetPredecessor() {
	f.queue.after.Set(task.After{})
	f.more.summary.Hidden = false
}
