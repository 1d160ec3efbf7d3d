package rehearsals

import (
	"context"
	"slices"

	"drover/convoy/task"
	"drover/worktree"
)

// KeepAfterUnmerge lets a task's pass count again once its merge is undone. The merge took new
// checkpoints, in place of those given. If they hold the rehearsed files, nothing need be tried again.
func (s *Service) KeepAfterUnmerge(ctx context.Context, id task.ID, checkpoints []string) error {
	t, err := s.Store.FindTask(id)
	if err != nil || !t.Rehearsal.Passed() || len(checkpoints) != len(t.Workspaces) {
		return err
	}
	var trees []string
	settings := map[task.ProjectID]string{}
	before := t
	before.Workspaces = slices.Clone(t.Workspaces)
	err = s.Ledger.EachRepo(ctx, t.Parts(), func(part task.Task, repo *worktree.Repo) error {
		w := part.Workspace()
		settings[w.Project] = s.settingsOf(w.Project)
		before.Workspaces[part.Index()].Checkpoint = checkpoints[part.Index()]
		found, err := repo.Trees(ctx, w.Checkpoint)
		trees = append(trees, found...)
		return err
	})
	if err != nil || !slices.Equal(trees, t.Rehearsal.Work) || premiseOf(before, settings) != t.Rehearsal.Premise {
		return err
	}
	_, err = s.Ledger.Update(id, func(now *task.Task) error {
		if now.Rehearsal.Passed() {
			now.Rehearsal.Premise = premiseOf(t, settings)
		}
		return nil
	})
	return err
}
