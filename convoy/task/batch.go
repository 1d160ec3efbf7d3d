package task

import "time"

// MaxBatch is the most tasks that one batch has, and MaxBatchBytes the longest list that it is read from.
const (
	MaxBatch      = 500
	MaxBatchBytes = 2 << 20
)

// The holds of a batch.
const (
	HoldBatchStart    Hold = "batch_start"
	HoldBatchDeadline Hold = "batch_deadline"
	HoldBatchBudget   Hold = "batch_budget"
)

// Batch is the tasks that were made from one list.
type Batch struct {
	ID    BatchID `json:"id"`
	Title string  `json:"title"`
	BatchLimits
	// Members are its tasks, in the order of the list. Their subtasks obey its limits, but are not listed.
	Members []ID      `json:"members"`
	Created time.Time `json:"created"`
}

// BatchLimits bound the turns of a batch. A zero field sets no bound, and a turn under way is never cut short.
type BatchLimits struct {
	// Start is when its first turn may start.
	Start time.Time `json:"start,omitzero"`
	// Deadline is the time after which a turn starts only if the user asks for it.
	Deadline time.Time `json:"deadline,omitzero"`
	// Budget covers all its turns, on whatever day they end.
	Budget Budget `json:"budget,omitzero"`
}

// Check refuses limits that make no sense.
func (l BatchLimits) Check() error {
	if !l.Deadline.IsZero() && !l.Deadline.After(l.Start) {
		return Refuse(CodeInvalid, "The deadline is not after the start, so no task could run; change one of them.")
	}
	return l.Budget.Check()
}
