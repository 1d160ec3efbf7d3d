package queue

import (
	"errors"
	"slices"
	"time"

	"drover/convoy/task"
)

// BatchStanding is a batch with what its turns have used.
type BatchStanding struct {
	task.Batch
	Allowance task.Allowance
}

// StandingOf picks a batch's own spending out of some. A forgotten task's is still among it.
func StandingOf(b task.Batch, spends []task.Spend) BatchStanding {
	var own []task.Spend
	for _, spend := range spends {
		if spend.Batch == b.ID {
			own = append(own, spend)
		}
	}
	return BatchStanding{Batch: b, Allowance: b.Budget.Against(own)}
}

// Hold returns the limit that lets no turn of the batch start by itself.
func (b BatchStanding) Hold(now time.Time) Hold {
	if hold := b.budgetHold(); hold.Why != "" {
		return hold
	}
	if now.Before(b.Start) {
		return Hold{Rule: task.HoldBatchStart, Why: "The batch starts " + task.Moment(b.Start, now), Timed: true}
	}
	if !b.Deadline.IsZero() && !now.Before(b.Deadline) {
		return Hold{Rule: task.HoldBatchDeadline, Why: "The batch's deadline passed " + task.Moment(b.Deadline, now) + b.howToChange()}
	}
	return Hold{}
}

func (b BatchStanding) budgetHold() Hold {
	if !b.Allowance.Spent() {
		return Hold{}
	}
	return Hold{Rule: task.HoldBatchBudget, Why: "The batch's budget is spent (" + b.Allowance.String() + ")" + b.howToChange()}
}

func (b BatchStanding) howToChange() string {
	return "; change it in a task's menu, or with `drover batch edit " + string(b.ID) + "`"
}

// batchStanding counts further turns too. It is zero for a task with no batch.
func (q *Queue) batchStanding(id task.BatchID, further ...task.Spend) (BatchStanding, error) {
	if id == "" {
		return BatchStanding{}, nil
	}
	b, err := q.Store.FindBatch(id)
	if refusal, refused := errors.AsType[*task.Refusal](err); refused && refusal.Code == task.CodeNotFound {
		return BatchStanding{}, nil
	}
	if err != nil || b.Budget == (task.Budget{}) {
		return BatchStanding{Batch: b}, err
	}
	spends, err := q.Store.Spends(b.Created)
	for _, spend := range further {
		spend.Batch = id
		spends = append(spends, spend)
	}
	return StandingOf(b, spends), err
}

// batchLimits holds work that its batch does not allow. The clock does not hold what the user asked for, but the budget does.
func (r *round) batchLimits(e *entry) Hold {
	b, known := r.batches[e.task.Batch]
	if !known {
		var err error
		if b, err = r.queue.batchStanding(e.task.Batch); err != nil {
			return Hold{Rule: task.HoldBatchBudget, Why: "Its batch cannot be read"}
		}
		r.batches[e.task.Batch] = b
	}
	hold := b.Hold(r.now)
	if hold.Why != "" && (isAskedFor(e, b.Deadline) || r.completesTurn(e, b.Deadline)) {
		return b.budgetHold()
	}
	return hold
}

// isAskedFor reports work that the user asked of a task which exists, or a draft that they queued after the deadline.
func isAskedFor(e *entry, deadline time.Time) bool {
	last := e.task.Last()
	if last.Number > 1 || e.isOpinion() {
		return e.isOpinion() || e.task.LastAsked() == last
	}
	return !deadline.IsZero() && last.Queued.After(deadline) && last.Queued.After(e.task.Created)
}

// completesTurn reports a subtask, or the turn that hears of its result, that belongs to a turn which was let start.
func (r *round) completesTurn(e *entry, deadline time.Time) bool {
	a := e.attempt()
	if a.Cause != task.CauseDelegated && a.Cause != task.CauseSubtasks {
		return false
	}
	isParent := func(other *entry) bool { return other.key == Key{Task: e.task.Parent} }
	return !deadline.IsZero() && a.Queued.After(deadline) || slices.ContainsFunc(r.running, isParent)
}
