package digests

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"drover/convoy/api"
	"drover/convoy/internal/ledger"
	"drover/convoy/task"
	"drover/store"
)

// UndoMergeAll takes the last merge of all tasks back, newest first. It refuses with nothing changed unless it can take back all.
func (s *Service) UndoMergeAll(ctx context.Context) (api.LastMerge, error) {
	release, err := s.landing.Take(ctx)
	if err != nil {
		return api.LastMerge{}, err
	}
	last, err := s.lastMerge()
	if err != nil || last == nil {
		release()
		return api.LastMerge{}, cmp.Or(err, task.Refuse(task.CodeWrongState, "There is no merge of all tasks to undo. `drover unmerge TASK` undoes the merge of one."))
	}
	return *last, s.outliveCaller(ctx, release, s.finishUndoing)
}

// finishUndoing takes back what is still merged. Only a step that the engine's end cuts short is left to the next engine.
func (s *Service) finishUndoing(ctx context.Context) error {
	defer s.Ledger.Feed.StatusChanged()
	err := s.unmergeEach(ctx)
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return cmp.Or(err, s.updateRecord(func(r *store.MergeAll) {
		r.Undoing = false
		if err == nil {
			r.Last = nil
		}
	}))
}

func (s *Service) unmergeEach(ctx context.Context) error {
	last, merged, err := s.stillMerged()
	if err != nil {
		return err
	}
	slices.Reverse(merged)
	if err := s.Land.CheckUnmergeAll(ctx, merged); err != nil {
		return explained(err, "Nothing was undone. ")
	}
	slog.Info("undoing the merge of all tasks", "tasks", len(merged))
	if err := s.updateRecord(func(r *store.MergeAll) { r.Undoing = true }); err != nil {
		return err
	}
	for i, t := range merged {
		if err := ctx.Err(); err != nil {
			return err
		}
		ctx := s.TaskEnv.ForTask(ctx, t.ID)
		if _, err := s.Land.Unmerge(ctx, t.ID.Whole()); err != nil {
			return task.Refuse(task.CodePartlyMerged, "%d of %s were taken back, but not %s. Put the cause right and undo again.\n%v", i, task.Count(len(merged), "task"), t.Named(), err)
		}
		at := slices.IndexFunc(last.Tasks, func(merge store.Merge) bool { return merge.Task == t.ID })
		// After a failure the task is rehearsed again.
		ledger.LogFailure(s.Rehearsals.KeepAfterUnmerge(ctx, t.ID, last.Tasks[at].Checkpoints))
	}
	return nil
}

// explained begins an error's message with some words, and keeps its code.
func explained(err error, words string) error {
	if refusal, refused := errors.AsType[*task.Refusal](err); refused {
		told := *refusal
		told.Message = words + told.Message
		return &told
	}
	return fmt.Errorf("%s%w", words, err)
}

// stillMerged returns the tasks of the last merge of all tasks that are as it left them, in landing order.
func (s *Service) stillMerged() (last *store.Merges, merged []task.Task, err error) {
	record, err := s.Store.MergeAll()
	if err != nil || record.Last == nil {
		return nil, nil, err
	}
	for _, merge := range record.Last.Tasks {
		t, err := s.Store.FindTask(merge.Task)
		if refusal, refused := errors.AsType[*task.Refusal](err); refused && refusal.Code == task.CodeNotFound {
			continue
		}
		if err != nil {
			return nil, nil, err
		}
		if t.State == task.Merged && slices.Equal(mergedCommits(t), merge.Commits) {
			merged = append(merged, t)
		}
	}
	return record.Last, merged, nil
}

func (s *Service) lastMerge() (*api.LastMerge, error) {
	record, merged, err := s.stillMerged()
	if err != nil || len(merged) == 0 {
		return nil, err
	}
	names, err := s.projectNames()
	last := &api.LastMerge{At: record.At}
	for _, t := range merged {
		last.Tasks = append(last.Tasks, names.named(t))
	}
	return last, err
}
