package land

import (
	"context"
	"time"

	"drover/convoy/internal/ledger"
	"drover/convoy/task"
	"drover/worktree"
)

// QueueReviewed puts a task in the merge queue, to be squashed if its files are still those reviewed.
// added orders the queue. A second call with the same time does nothing, so it can be repeated after a crash.
func (s *Service) QueueReviewed(ctx context.Context, id task.ID, reviewed string, added time.Time) error {
	t, release, err := s.Ledger.ClaimSettled(ctx, id.Whole(), task.OpMerge)
	if err != nil {
		return err
	}
	defer release()
	if entry := t.InMergeQueue(); entry.Pending() || entry != nil && entry.Added.Equal(added) {
		return nil
	}
	entry := newEntry(t, exit{Confirmation: task.Confirmation{Reviewed: reviewed}, method: task.Squash}, added)
	_, err = s.Ledger.Update(id, func(t *task.Task) error {
		t.Workspaces[0].MergeQueue = &entry
		return nil
	})
	if err != nil {
		return err
	}
	s.workMergeQueue(t.Workspaces[0].Project)
	return nil
}

// CheckUnmergeAll returns why some merged tasks, given newest first, could not all be unmerged in that order.
func (s *Service) CheckUnmergeAll(ctx context.Context, merged []task.Task) error {
	type branch struct {
		project task.ProjectID
		name    string
	}
	var newest []task.Task
	merges := map[branch][]task.Workspace{}
	for _, t := range merged {
		for _, part := range t.Parts() {
			w := *part.Workspace()
			target := branch{w.Project, w.Target}
			if merges[target] == nil {
				newest = append(newest, part)
			}
			merges[target] = append(merges[target], w)
		}
	}
	for _, part := range newest {
		w := *part.Workspace()
		if err := s.checkTargetCanGoBack(s.TaskEnv.ForTask(ctx, part.ID), merges[branch{w.Project, w.Target}]); err != nil {
			// Several projects are undone at once, so the message names this one even if the task is not linked.
			w.Name = task.ProjectName(w.Repo)
			return ledger.InProject(w, err)
		}
	}
	return nil
}

// checkTargetCanGoBack is given the merges of one target, newest first.
func (s *Service) checkTargetCanGoBack(ctx context.Context, merges []task.Workspace) error {
	project := merges[0].Project
	queued, err := s.queuedMerges()
	if err != nil {
		return err
	}
	for _, other := range queued {
		if other.InMergeQueue().Pending() && ledger.WorkspaceIn(other, project) != nil {
			return task.Refuse(task.CodeWrongState, "Task %s is being merged, which moves the branch on.", other.ID)
		}
	}
	var repo *worktree.Repo
	if repo, err = s.Git.Open(ctx, merges[0].Repo); err != nil {
		return err
	}
	standing, err := repo.CheckUnmergeAll(ctx, merges)
	if err != nil || len(standing) == 0 {
		return err
	}
	for i, w := range standing[:len(standing)-1] {
		// Once it is open again, such a task keeps the merge under it from being undone.
		if repo.BuildsOn(ctx, w, standing[i+1].Merged) {
			return task.Refuse(task.CodeWrongState, "The task of commit %.10s took in the merge before it, and builds on that. Revert the merges with Git.", w.Merged)
		}
	}
	return s.checkNothingBuildsOn(ctx, repo, standing[len(standing)-1])
}
