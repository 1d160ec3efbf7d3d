package digests

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"drover/convoy/api"
	"drover/convoy/internal/ledger"
	"drover/convoy/task"
	"drover/store"
)

// MergeAll squashes all that is proven and not held through the merge queue, and waits for the outcome.
func (s *Service) MergeAll(ctx context.Context, request api.LandAll) (api.LandedAll, error) {
	release, err := s.landing.Take(ctx)
	if err != nil {
		return api.LandedAll{}, err
	}
	c, err := s.choose(ctx, request)
	if err != nil {
		release()
		return api.LandedAll{}, err
	}
	s.dropForCheckouts(ctx, c)
	if request.DryRun || len(c.tasks) == 0 || ctx.Err() != nil {
		release()
		return c.asIfLanded(), context.Cause(ctx)
	}
	merges := store.Merges{At: time.Now().UTC()}
	for _, shown := range c.tasks {
		merge := store.Merge{Task: shown.ID, Reviewed: shown.Reviewed, Linked: shown.Linked != nil}
		for _, w := range c.page.open[shown.ID].Workspaces {
			merge.Checkpoints = append(merge.Checkpoints, w.Checkpoint)
		}
		merges.Tasks = append(merges.Tasks, merge)
	}
	err = s.outliveCaller(ctx, release, func(ctx context.Context) error {
		slog.Info("merging all tasks", "tasks", len(merges.Tasks))
		if err := s.updateRecord(func(r *store.MergeAll) { r.Merging = &merges }); err != nil {
			return err
		}
		return s.finishMerging(ctx, merges, &c.outcome)
	})
	if err != nil {
		return api.LandedAll{}, err
	}
	return c.LandedAll, nil
}

// updateRecord needs the claim on landing.
func (s *Service) updateRecord(change func(*store.MergeAll)) error {
	record, err := s.Store.MergeAll()
	if err != nil {
		return err
	}
	change(&record)
	return s.Store.PutMergeAll(record)
}

// finishMerging queues each task that has not been queued yet, waits for all, and records those that landed.
func (s *Service) finishMerging(ctx context.Context, merges store.Merges, o *outcome) error {
	landed := store.Merges{At: merges.At}
	place := 0
	for _, wave := range wavesOf(merges.Tasks) {
		refused := map[task.ID]error{}
		for _, merge := range wave {
			refused[merge.Task] = s.Land.QueueReviewed(ctx, merge.Task, merge.Reviewed, merges.At.Add(time.Duration(place)))
			place++
		}
		for _, merge := range wave {
			t, err := s.awaitMerge(ctx, merge.Task)
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			if err != nil {
				// It was forgotten meanwhile.
				ledger.LogFailure(err)
				continue
			}
			if t.State != task.Merged {
				ledger.Log(t.ID).Info("it fell out of the merge of all tasks")
				o.leaveOut(t, whyNotMerged(t, refused[t.ID]))
				continue
			}
			merge.Commits = mergedCommits(t)
			landed.Tasks = append(landed.Tasks, merge)
			o.addMerged(t)
		}
	}
	defer s.Ledger.Feed.StatusChanged()
	return s.updateRecord(func(r *store.MergeAll) {
		r.Merging = nil
		// A merge that landed nothing leaves the one before it to be undone.
		if len(landed.Tasks) > 0 {
			r.Last = &landed
			r.Undoing = false
		}
	})
}

// wavesOf gives each linked task a wave of its own. Projects do not wait for each other
// in the merge queue, so only that keeps its place in all of them.
func wavesOf(merges []store.Merge) (waves [][]store.Merge) {
	for i, merge := range merges {
		if i == 0 || merge.Linked || merges[i-1].Linked {
			waves = append(waves, nil)
		}
		waves[len(waves)-1] = append(waves[len(waves)-1], merge)
	}
	return waves
}

func (s *Service) awaitMerge(ctx context.Context, id task.ID) (task.Task, error) {
	if _, err := s.Land.AwaitMerge(ctx, id.Whole()); err != nil {
		return task.Task{}, err
	}
	return s.Store.FindTask(id)
}

func whyNotMerged(t task.Task, refused error) string {
	if refused != nil {
		return refused.Error()
	}
	if entry := t.InMergeQueue(); entry != nil && entry.Detail != "" {
		return entry.Detail
	}
	return "It was taken out of the merge queue."
}

func mergedCommits(t task.Task) (commits []string) {
	for _, w := range t.Workspaces {
		commits = append(commits, w.Merged)
	}
	return commits
}

func (o *outcome) addMerged(t task.Task) {
	merged := api.LandedTask{NamedTask: o.names.named(t), Commit: cmp.Or(mergedCommits(t)...)}
	if report := t.Workspaces[0].HookReport; report != "" {
		merged.Notes = []string{report}
	}
	o.Landed = append(o.Landed, merged)
}
