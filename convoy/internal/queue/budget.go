package queue

import (
	"slices"
	"time"

	"drover/convoy/task"
)

// Allowance returns the budget that a task draws on: its own or else the nearest
// above it, with all that has been spent below that.
func (q *Queue) Allowance(t *task.Task, further ...task.Spend) task.Allowance {
	payer := t
	ancestors, _ := q.Ledger.Ancestors(t) // What cannot be read is unknown, and unknown holds nothing.
	for i := 0; i < len(ancestors) && payer.Budget == (task.Budget{}); i++ {
		payer = &ancestors[i]
	}
	settings := q.Settings()
	if payer.Budget == (task.Budget{}) && settings.TaskBudget == (task.Budget{}) {
		return task.Allowance{}
	}
	return settings.Allowance(payer, append(q.spendsBelow(payer), further...)...)
}

func (q *Queue) spendsBelow(t *task.Task) (spends []task.Spend) {
	children, _ := q.Store.Subtasks(t)
	for i := range children {
		spends = slices.Concat(spends, children[i].Spends(), q.spendsBelow(&children[i]))
	}
	return spends
}

// WithinBudget refuses a further turn of a task whose budget, or whose batch's, is spent.
func (q *Queue) WithinBudget(t *task.Task, further ...task.Spend) error {
	if a := q.Allowance(t, further...); a.Spent() {
		return task.Refuse(task.CodeWrongState, "Task %s has spent its budget (%s); raise it in the task's menu, or with `drover queue edit %[1]s`.", t.ID, a)
	}
	b, _ := q.batchStanding(t.Batch, further...) // The queue holds a turn whose batch cannot be read.
	if hold := b.budgetHold(); hold.Why != "" {
		return task.Refuse(task.CodeWrongState, "%s.", hold.Why)
	}
	return nil
}

// BarOn says in a sentence why Drover may begin no further turn of a task by itself. It is "" if it may.
func (q *Queue) BarOn(t *task.Task, further ...task.Spend) string {
	if a := q.Allowance(t, further...); a.Spent() {
		return "The task's budget is spent (" + a.String() + ")."
	}
	b, _ := q.batchStanding(t.Batch, further...) // The queue holds a turn whose batch cannot be read.
	// A start only puts the turn off.
	if hold := b.Hold(q.Now()); hold.Why != "" && hold.Rule != task.HoldBatchStart {
		return hold.Why + "."
	}
	return ""
}

// today returns the day's budget and its use.
func (q *Queue) today() (task.Allowance, error) {
	year, month, day := q.Now().Local().Date()
	spends, err := q.Store.Spends(time.Date(year, month, day, 0, 0, 0, 0, time.Local))
	return q.Settings().DayBudget.Against(spends), err
}
