package digests

import (
	"context"
	"slices"
	"time"

	"drover/convoy/api"
	"drover/convoy/task"
)

// metByATurn are the needs whose usual answer is another turn, which a spent budget refuses.
var metByATurn = []api.NeedKind{api.NeedSecret, api.NeedHeld, api.NeedConflict, api.NeedFailedCheck, api.NeedAttention}

// nameBatchLimits words the need of each batch whose limit holds tasks in the queue.
// It adds one for a spent budget that stands in the way of another need.
func (s *Service) nameBatchLimits(ctx context.Context, p *page) error {
	read := map[task.BatchID]bool{"": true}
	for _, need := range slices.Clone(p.Needs) {
		id := need.Batch
		if need.Task != nil && slices.Contains(metByATurn, need.Kind) {
			id = need.Task.Batch
		}
		if read[id] {
			continue
		}
		read[id] = true
		batch, err := s.Batches.Batch(ctx, id)
		if err != nil {
			return err
		}
		_, holdsTasks := p.shared[sharedNeed{api.NeedBudget, string(id)}]
		if !holdsTasks && !batch.Allowance.Spent() {
			continue
		}
		limit := p.share(string(id), api.Need{Kind: api.NeedBudget, Batch: id})
		limit.Title = "Batch “" + task.OneLine(batch.Title, 80) + "”"
		limit.Sentence = "The batch's budget is spent (" + batch.Allowance.String() + "), so none of its tasks gets another turn."
		if limit.PastDeadline() {
			limit.Sentence = "The batch's deadline passed " + task.Moment(batch.Deadline, time.Now()) + ", so no further turn starts by itself."
		}
	}
	return nil
}
