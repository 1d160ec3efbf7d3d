package batches

import (
	"cmp"
	"context"
	"log/slog"
	"os"
	"time"

	"drover/convoy/api"
	"drover/convoy/internal/tasks"
	"drover/convoy/task"
)

// CreateBatch queues a task for each item, in one step. If any item is refused, nothing is stored.
func (s *Service) CreateBatch(ctx context.Context, request api.NewBatch) (created api.CreatedBatch, err error) {
	p, err := s.check(ctx, request)
	if err != nil {
		return created, err
	}
	if err := p.refusal(); err != nil {
		return created, err
	}
	created.Notes = p.notes(ctx)
	now := time.Now()
	b := task.Batch{ID: task.BatchID(s.Ledger.NewID()), BatchLimits: request.BatchLimits, Created: now.UTC()}
	b.Title = cmp.Or(task.OneLine(request.Title, 80), now.Format("List of 2 Jan, 15:04"))
	b.Start = b.Start.UTC()
	b.Deadline = b.Deadline.UTC()
	members, err := s.build(ctx, b, p, request.Each.AfterMerge)
	if err != nil {
		return created, err
	}
	for _, t := range members {
		b.Members = append(b.Members, t.ID)
	}
	if err := s.store(ctx, b, members, p); err != nil {
		return created, err
	}
	slog.Info("batch made", "batch", b.ID, "tasks", len(members))
	if members, err = s.Store.BatchMembers(b); err != nil {
		return created, err
	}
	for _, t := range members {
		created.Tasks = append(created.Tasks, s.Ledger.Summarize(t))
	}
	created.Batch, err = s.Batch(ctx, b.ID)
	return created, err
}

// build returns the record of each item's task.
func (s *Service) build(ctx context.Context, b task.Batch, p plan, afterMerge bool) (members []task.Task, err error) {
	builders := make([]*tasks.Builder, len(p.kinds))
	for i, checked := range p.kinds {
		if builders[i], err = s.Tasks.NewBuilder(ctx, checked, task.Origin{Batch: b.ID}); err != nil {
			return nil, err
		}
	}
	ids := map[int]task.ID{}
	for _, item := range p.items {
		ids[item.Number] = s.Ledger.NewID()
	}
	for i, item := range p.items {
		t := builders[p.kindAt[i]].Build(ids[item.Number], item.Prompt)
		var before []task.ID
		for _, number := range item.After {
			before = append(before, ids[number])
		}
		t.After = task.AfterAll(append(before, t.Predecessors()...), afterMerge)
		// A batch that starts later starts from what the user has committed by then.
		t.Floating = t.Floating || len(before) > 0 || b.Start.After(s.Queue.Now())
		members = append(members, t)
	}
	return members, nil
}

// store gives each task its own copy of the attached files, and removes those again if the batch cannot be stored.
func (s *Service) store(ctx context.Context, b task.Batch, members []task.Task, p plan) (err error) {
	defer func() {
		for i := 0; err != nil && i < len(members); i++ {
			_ = os.RemoveAll(s.Tasks.AttachmentFolder(b.Members[i]))
		}
	}()
	var prompts []string
	for i, item := range p.items {
		if err := ctx.Err(); err != nil {
			return err
		}
		if members[i], err = s.Tasks.AttachToNew(members[i], p.kinds[p.kindAt[i]].Files); err != nil {
			return err
		}
		prompts = append(prompts, item.Prompt)
	}
	return s.Ledger.AddBatch(b, members, prompts)
}
