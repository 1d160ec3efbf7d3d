package land

import (
	"context"
	"slices"
	"strings"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/worktree"
)

// Unmerge takes a merge back off its target, and reopens the task as it was.
func (s *Service) Unmerge(ctx context.Context, ref task.Ref) (api.Task, error) {
	t, release, err := s.Ledger.ClaimFor(ctx, ref, task.OpUnmerge)
	if err != nil {
		return api.Task{}, err
	}
	defer release()
	s.unmerging.Add(1)
	defer s.unmerging.Add(-1)
	defer s.Workspace.NoteUntidy(t.ID)()
	waiting := ctx
	ctx = context.WithoutCancel(ctx)
	err = s.Ledger.EachRepo(ctx, t.Parts(), func(part task.Task, repo *worktree.Repo) error {
		moves, err := repo.CheckUnmerge(ctx, *part.Workspace())
		if err == nil && moves {
			err = s.checkNothingBuildsOn(ctx, repo, *part.Workspace())
		}
		return err
	})
	// The worktrees first: if one cannot come back, the merge stands.
	if err != nil {
		return api.Task{}, err
	}
	err = s.Workspace.Rebuild(ctx, t)
	if err != nil {
		return api.Task{}, err
	}
	err = s.moveBack(ctx, t)
	if err != nil {
		return api.Task{}, err
	}
	t, err = s.Ledger.Update(t.ID, func(t *task.Task) error {
		for i := range t.Workspaces {
			w := &t.Workspaces[i]
			w.Merged = ""
			w.MergedOnto = ""
			w.MergedBy = ""
		}
		return t.Become(t.Before)
	})
	if err != nil {
		return api.Task{}, err
	}
	// The merge dropped what preparing a worktree brings. A failure here is met again by the next turn.
	s.announceRivals(t)
	_ = s.Ledger.EachRepo(ctx, t.Parts(), func(part task.Task, repo *worktree.Repo) error {
		_, _, _, err := s.Workspace.PrepareWorktree(waiting, repo, t, *part.Workspace(), nil)
		return err
	})
	return s.Tasks.Reopened(ctx, t.ID)
}

// Unmerging reports whether a target may have moved back while its task is not yet open again.
func (s *Service) Unmerging() bool { return s.unmerging.Load() > 0 }

// moveBack takes a merge off each target. Repeating it is harmless.
func (s *Service) moveBack(ctx context.Context, t task.Task) error {
	var undone []string
	err := s.Ledger.EachRepo(ctx, t.Parts(), func(part task.Task, repo *worktree.Repo) error {
		w := *part.Workspace()
		err := repo.Unmerge(ctx, w)
		if err == nil && w.MergedBy != "" {
			undone = append(undone, w.Name)
		}
		return err
	})
	if err != nil && undone != nil {
		return task.Refuse(task.CodePartlyMerged, "The merge was undone only in %s. Put the cause right and undo it again.\n%v", strings.Join(undone, ", "), err)
	}
	return err
}

// checkNothingBuildsOn refuses to undo a merge that another task started from.
func (s *Service) checkNothingBuildsOn(ctx context.Context, repo *worktree.Repo, merged task.Workspace) error {
	open, err := s.Store.OpenTasks()
	for _, other := range open {
		if slices.ContainsFunc(other.Workspaces, func(w task.Workspace) bool {
			return w.Project == merged.Project && repo.BuildsOn(ctx, w, merged.Merged)
		}) {
			return task.Refuse(task.CodeWrongState, "Task %s builds on this merge, and may not work without it. Discard that task first, or revert the merge with Git.", other.ID)
		}
	}
	return err
}
