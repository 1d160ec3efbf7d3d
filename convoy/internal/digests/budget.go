package digests

import (
	"context"

	"drover/convoy/task"
)

// budgetOf sums the budgets of the tasks' batches. It returns nil unless all those
// batches have budgets of one kind, since any other sum would mislead.
func (s *Service) budgetOf(ctx context.Context, tasks []task.Task) (*task.Allowance, error) {
	var sum *task.Allowance
	counted := map[task.BatchID]bool{"": true}
	for _, t := range tasks {
		if counted[t.Batch] {
			continue
		}
		counted[t.Batch] = true
		batch, err := s.Batches.Batch(ctx, t.Batch)
		if err != nil {
			return nil, err
		}
		one := batch.Allowance
		if one.Budget == (task.Budget{}) || sum != nil && !sameKind(sum.Budget, one.Budget) {
			return nil, nil
		}
		if sum == nil {
			sum = &task.Allowance{}
		}
		sum.Budget.Tokens += one.Budget.Tokens
		sum.Budget.CostUSD += one.Budget.CostUSD
		sum.Used = sum.Used.Plus(one.Used)
		sum.Unknown += one.Unknown
	}
	return sum, nil
}

func sameKind(a, b task.Budget) bool {
	return (a.Tokens > 0) == (b.Tokens > 0) && (a.CostUSD > 0) == (b.CostUSD > 0)
}
