package convoys

import (
	"context"
	"fmt"

	"drover/convoy/api"
	"drover/convoy/task"
)

// ReleaseConvoy approves the canary, and so lets the other tasks start.
func (s *Service) ReleaseConvoy(_ context.Context, prefix task.ConvoyID, r api.Release) (api.Convoy, error) {
	c, err := s.Store.FindConvoy(prefix)
	if err != nil {
		return api.Convoy{}, err
	}
	if !c.Held() {
		return api.Convoy{}, task.Refuse(task.CodeWrongState, "Convoy %s is not waiting for a canary, so there is nothing to release.", c.ID)
	}
	canary, err := s.Store.FindTask(c.Canary)
	if err != nil {
		return api.Convoy{}, err
	}
	if canary.State != task.Ready && canary.State != task.Merged && !r.Unproven {
		return api.Convoy{}, &task.Refusal{Code: task.CodeUnproven, Confirm: task.OverruleUnproven,
			Message: fmt.Sprintf("The canary, task %s, is not ready; see it through first, or release the rest as unproven.", canary.ID)}
	}
	c.Released = true
	if err := s.Store.PutConvoy(c); err != nil {
		return api.Convoy{}, err
	}
	s.Ledger.Feed.TaskChanged(c.Canary)
	s.Queue.Dispatch()
	return s.describeConvoy(c)
}
