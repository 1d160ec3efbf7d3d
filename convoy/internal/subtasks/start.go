package subtasks

import (
	"cmp"
	"context"
	"os"

	"drover/convoy/api"
	"drover/convoy/internal/projects"
	"drover/convoy/task"
	"drover/worktree"
)

func roomForSubtasks(t *task.Task, more int) error {
	if room := task.MaxSubtasks - len(t.Subtasks); more > room {
		return task.Refuse(task.CodeLimit, "A task may have %d subtasks in all, and this one has room for %d more; join some of the work.", task.MaxSubtasks, room)
	}
	return nil
}

// startSubtasks stores a subtask for each order in one step with a change to their
// parent, and queues them. If inOrder, each follows the one before.
func (s *Service) startSubtasks(ctx context.Context, parent task.Task, orders []api.NewTask, inOrder bool, change func(*task.Task) (prompt string, err error)) (_ task.Task, err error) {
	var children []task.Task
	var prompts, starts []string
	defer func() {
		for i := 0; err != nil && i < len(children); i++ {
			_ = os.RemoveAll(s.Tasks.AttachmentFolder(children[i].ID))
		}
	}()
	for i, order := range orders {
		id := s.Ledger.NewID()
		if i == 0 {
			if starts, err = s.startingPoints(ctx, parent, id); err != nil {
				return parent, err
			}
		}
		child, err := s.buildSubtask(ctx, parent, id, order, starts)
		if err != nil {
			return parent, err
		}
		if inOrder && i > 0 {
			child.After.Task = children[i-1].ID
			child.Floating = true
		}
		children = append(children, child)
		prompts = append(prompts, order.Prompt)
	}
	return s.Ledger.AddSubtasks(parent.ID, children, prompts, func(t *task.Task) (string, error) {
		if err := roomForSubtasks(t, len(children)); err != nil {
			return "", err
		}
		return change(t)
	})
}

// startingPoints returns, for each workspace, a commit of the parent's files as they are now.
func (s *Service) startingPoints(ctx context.Context, parent task.Task, firstChild task.ID) (commits []string, err error) {
	err = s.Ledger.EachRepo(ctx, parent.Parts(), func(part task.Task, repo *worktree.Repo) error {
		w := *part.Workspace()
		now, err := repo.Checkpoint(ctx, parent.ID, w, "before-"+string(firstChild))
		if now.Stat.Files == 0 && now.Head == w.BaseCommit {
			// The subtask can then be merged by itself, with nothing of the parent's.
			now.Commit = w.BaseCommit
		}
		commits = append(commits, now.Commit)
		return err
	})
	return commits, err
}

// buildSubtask returns the record of a subtask, in its parent's projects and with its targets.
func (s *Service) buildSubtask(ctx context.Context, parent task.Task, id task.ID, order api.NewTask, starts []string) (task.Task, error) {
	// Any base with sound settings will do, since it is replaced below.
	first := parent.Workspaces[0]
	order.Repo = first.Repo
	order.Autopilot = new(parent.Autopilot.On())
	order.Base = cmp.Or(first.SettingsCommit, first.BaseCommit)
	for _, w := range parent.Workspaces[1:] {
		order.Linked = append(order.Linked, w.Repo)
		order.Base = "HEAD"
	}
	checked, err := s.Tasks.CheckTask(ctx, order)
	if err != nil {
		return task.Task{}, err
	}
	t, err := s.Tasks.BuildTask(ctx, checked, id, task.Origin{Parent: parent.ID, Schedule: parent.Schedule, Batch: parent.Batch})
	if err != nil {
		return t, err
	}
	t.Last().Cause = task.CauseDelegated
	for i, from := range parent.Workspaces {
		w := &t.Workspaces[i]
		w.Base = from.Base
		w.LocalBase = from.LocalBase
		w.BaseCommit = starts[i]
		w.Target = from.Target
		w.Folder = from.Folder
		w.NoSubmodules = from.NoSubmodules
		// Its files are the parent's, so they are trusted no more than those.
		w.Confined = from.Confined
		projects.InheritSettings(w, from)
	}
	return s.Tasks.AttachToNew(t, checked.Files)
}
