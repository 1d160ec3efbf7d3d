package tasks

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"drover/convoy/internal/ledger"
	"drover/convoy/internal/queue"
	"drover/convoy/task"
)

// joins holds a plan for each task that waits only for its join. The queue cannot wait
// for Git, so it asks for a plan, and PlanJoins makes that in the background.
type joins struct {
	mu    sync.Mutex
	plans map[task.ID]joinPlan
}

type joinPlan struct {
	// premise stands for the state of the tasks that it was asked for.
	premise string
	made    bool
	// rehearsed are the tasks that had passed the rehearsal when it was made.
	rehearsed []task.ID
	// With neither a start nor a hold, the join failed. The task then starts, and reports why.
	start start
	hold  queue.Hold
}

// JoinHold is the queue's rule for a task whose predecessors are all ready or merged.
func (s *Service) JoinHold(t task.Task) queue.Hold {
	premise := s.joinPremise(t)
	s.joins.mu.Lock()
	plan := s.joins.plans[t.ID]
	outdated := plan.premise != premise
	if outdated {
		plan = joinPlan{premise: premise}
		if s.joins.plans == nil {
			s.joins.plans = map[task.ID]joinPlan{}
		}
		s.joins.plans[t.ID] = plan
	}
	s.joins.mu.Unlock()
	if outdated {
		s.Ledger.Feed.StatusChanged()
	}
	if plan.made {
		return plan.hold
	}
	return queue.Hold{Rule: task.HoldAfter, On: t.After.Task, Why: "Putting together the work that it follows", Timed: true}
}

func (s *Service) joinPremise(t task.Task) string {
	var premise strings.Builder
	fmt.Fprintln(&premise, t.After)
	for _, w := range t.Workspaces {
		earlier, _ := s.workUnder(t, w.Project) // The join itself reports a store that fails.
		for _, before := range earlier {
			theirs := ledger.WorkspaceIn(before, w.Project)
			fmt.Fprintln(&premise, before.ID, before.State, before.Autopilot.On(), theirs.Checkpoint, theirs.Target)
			if before.Rehearsal.Passed() {
				fmt.Fprintln(&premise, before.Rehearsal.Commits)
			}
		}
	}
	return premise.String()
}

// PlanJoins makes the plans that the queue has asked for. The engine calls it after every stored change.
func (s *Service) PlanJoins(ctx context.Context) {
	s.joins.mu.Lock()
	plans := maps.Clone(s.joins.plans)
	s.joins.mu.Unlock()
	if len(plans) == 0 {
		return
	}
	for id, plan := range plans {
		t, err := s.Store.FindTask(id)
		if err != nil || !t.Floating || !t.State.Active() {
			s.replacePlan(id, plan.premise, nil)
			continue
		}
		if plan.made && plan.hold.Why == "" {
			continue
		}
		// Read after the premise, so that a pass which the premise counts is never missed.
		rehearsed, err := s.Rehearsed(ctx)
		ledger.LogFailure(err)
		if plan.made && slices.Equal(plan.rehearsed, task.IDs(rehearsed)) {
			continue
		}
		from, hold, err := s.join(s.TaskEnv.ForTask(ctx, id), t, rehearsed)
		if ctx.Err() != nil {
			return
		}
		if err != nil || hold.Why != "" {
			from = start{}
		}
		s.replacePlan(id, plan.premise, &joinPlan{premise: plan.premise, made: true, rehearsed: task.IDs(rehearsed), start: from, hold: hold})
		s.Queue.Dispatch()
	}
}

// replacePlan stores a plan or, for nil, drops it. It does neither if the queue has since asked for another.
func (s *Service) replacePlan(id task.ID, premise string, plan *joinPlan) {
	s.joins.mu.Lock()
	defer s.joins.mu.Unlock()
	switch {
	case s.joins.plans[id].premise != premise:
	case plan == nil:
		delete(s.joins.plans, id)
	default:
		s.joins.plans[id] = *plan
	}
}

// joinedStart makes the join afresh, since the target may have moved while the task waited for a slot.
// If that is no longer possible, the task starts from the plan on which the queue let it go.
func (s *Service) joinedStart(ctx context.Context, t task.Task) (start, error) {
	rehearsed, err := s.Rehearsed(ctx)
	if err != nil {
		return start{}, err
	}
	from, hold, err := s.join(ctx, t, rehearsed)
	if err != nil || hold.Why == "" {
		return from, err
	}
	s.joins.mu.Lock()
	from = s.joins.plans[t.ID].start
	s.joins.mu.Unlock()
	if from.places == nil {
		return from, task.Refuse(task.CodeConflict, "%s.", hold.Why)
	}
	return from, nil
}
