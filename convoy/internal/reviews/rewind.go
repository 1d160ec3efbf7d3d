package reviews

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"drover/convoy/api"
	"drover/convoy/internal/workspace"
	"drover/convoy/task"
	"drover/worktree"
)

// checkpointsOf lists every checkpoint of a task, oldest first.
func checkpointsOf(t task.Task) []task.Checkpoint {
	all := []task.Checkpoint{{Name: "start", Kind: task.CheckpointStart, Label: "Before any work", Commit: t.Workspace().BaseCommit, At: t.Created}}
	for _, a := range t.Attempts {
		number := strconv.Itoa(a.Number)
		if a.Number > 1 && a.From != nil {
			all = append(all, task.Checkpoint{
				Name: "before-" + number, Kind: task.CheckpointBefore, Label: "Before attempt " + number, Attempt: a.Number, Commit: a.From[t.Index()], At: a.Started,
			})
		}
		if a.Checkpoints != nil {
			all = append(all, task.Checkpoint{
				Name: number, Kind: task.CheckpointAfter, Label: "After attempt " + number, Attempt: a.Number, Commit: a.Checkpoints[t.Index()], At: a.Ended,
			})
		}
		for i, r := range t.Workspace().Review.Rollbacks {
			if r.Attempt == a.Number {
				all = append(all, task.Checkpoint{Name: savedName(i), Kind: r.Kind, Label: "Before " + r.What, Attempt: a.Number, Commit: r.Before, At: r.At})
			}
		}
	}
	return all
}

// Checkpoints lists what a task can be rewound to. The start of an attempt is
// left out where it holds nothing new.
func (s *Service) Checkpoints(ctx context.Context, ref task.Ref) ([]task.Checkpoint, error) {
	t, repo, err := s.Ledger.OpenWorkspace(ctx, ref)
	if err != nil {
		return nil, err
	}
	_, now, err := workspace.AllWork(ctx, repo, t)
	if err != nil {
		return nil, err
	}
	all := checkpointsOf(t)
	commits := make([]string, len(all))
	for i, c := range all {
		commits[i] = c.Commit
	}
	trees, err := repo.Trees(ctx, commits...)
	if err != nil {
		return nil, err
	}
	var listed []task.Checkpoint
	for i, c := range all {
		c.Current = trees[i] == now
		if c.Kind != task.CheckpointBefore || !slices.Contains(trees[:i], trees[i]) {
			listed = append(listed, c)
		}
	}
	return listed, nil
}

// Rewind returns the worktree's files and its branch to a checkpoint.
func (s *Service) Rewind(ctx context.Context, ref task.Ref, r api.Rewind) (api.RolledBack, error) {
	return s.rollBack(ctx, ref, task.OpRewind, func(t task.Task, repo *worktree.Repo, now worktree.Checkpoint) (rollback, error) {
		all := checkpointsOf(t)
		at := slices.IndexFunc(all, func(c task.Checkpoint) bool { return strings.EqualFold(c.Name, strings.TrimSpace(r.To)) })
		if at < 0 {
			return rollback{}, task.Refuse(task.CodeNotFound, "Task %s has no checkpoint %q; `drover checkpoints %[1]s` lists them.", t.ID, task.Clip(r.To, 80))
		}
		c := all[at]
		to, err := repo.RewindTo(ctx, *t.Workspace(), c.Commit)
		if err == nil && to.Tree == now.Tree && to.Head == now.Head {
			err = task.Refuse(task.CodeWrongState, "The worktree is already as checkpoint %s has it; choose another.", c.Name)
		}
		when := strings.ToLower(c.Label[:1]) + c.Label[1:]
		return rollback{to: to, done: "Rewound to " + when + ".", record: &task.Rollback{
			Kind: task.CheckpointRewind, What: "rewinding to " + when,
			Notice: fmt.Sprintf("The user rewound the worktree and its branch to how they were %s (an attempt is one turn of yours; the last was %d). "+
				"What was done after that point is gone, so read a file again before you rely on it.", when, t.Last().Number),
		}}, err
	})
}
