// Package batches makes a task of each item of a list, and keeps the limits that they share.
// The queue enforces those.
package batches

import (
	"context"
	"log/slog"

	"drover/agents/proc"
	"drover/convoy/api"
	"drover/convoy/internal/ledger"
	"drover/convoy/internal/projects"
	"drover/convoy/internal/queue"
	"drover/convoy/internal/roster"
	"drover/convoy/internal/tasks"
	"drover/convoy/task"
	"drover/store"
)

// Service is given what it needs by the engine, before its first use.
type Service struct {
	Store    *store.Store
	Env      proc.Env
	Ledger   *ledger.Ledger
	Queue    *queue.Queue
	Roster   *roster.Service
	Projects *projects.Service
	Tasks    *tasks.Service
}

// Batches lists the batches, newest first.
func (s *Service) Batches(context.Context) ([]api.Batch, error) {
	all, err := s.Store.Batches()
	if err != nil {
		return nil, err
	}
	return s.describe(all...)
}

// Batch returns one batch.
func (s *Service) Batch(_ context.Context, id task.BatchID) (api.Batch, error) {
	b, err := s.Store.FindBatch(id)
	if err != nil {
		return api.Batch{}, err
	}
	described, err := s.describe(b)
	if err != nil {
		return api.Batch{}, err
	}
	return described[0], nil
}

// describe takes batches newest first.
func (s *Service) describe(batches ...task.Batch) ([]api.Batch, error) {
	described := []api.Batch{}
	if len(batches) == 0 {
		return described, nil
	}
	spends, err := s.Store.Spends(batches[len(batches)-1].Created)
	if err != nil {
		return nil, err
	}
	for _, b := range batches {
		members, err := s.Store.BatchMembers(b)
		if err != nil {
			return nil, err
		}
		groups := map[task.Group]int{}
		for _, t := range members {
			groups[t.State.Group()]++
		}
		standing := queue.StandingOf(b, spends)
		hold := standing.Hold(s.Queue.Now())
		described = append(described, api.Batch{Batch: b, Allowance: standing.Allowance, Groups: groups, Hold: hold.Rule, Why: hold.Why})
	}
	return described, nil
}

// EditBatch changes a batch's limits, and starts what they no longer hold.
func (s *Service) EditBatch(ctx context.Context, id task.BatchID, edit api.BatchEdit) (api.Batch, error) {
	b, err := s.Store.UpdateBatch(id, func(b *task.Batch) error {
		if edit.Start != nil {
			b.Start = edit.Start.UTC()
		}
		if edit.Deadline != nil {
			b.Deadline = edit.Deadline.UTC()
		}
		if edit.Budget != nil {
			b.Budget = *edit.Budget
		}
		return b.Check()
	})
	if err != nil {
		return api.Batch{}, err
	}
	slog.Info("batch's limits changed", "batch", b.ID)
	s.Queue.Dispatch()
	s.Ledger.Feed.StatusChanged()
	return s.Batch(ctx, b.ID)
}
