package tasks

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"drover/convoy/api"
	"drover/convoy/internal/folders"
	"drover/convoy/internal/ledger"
	"drover/convoy/internal/projects"
	"drover/convoy/task"
)

// checkQueueing checks what a request asks of the queue, and spells its predecessor out.
func (s *Service) checkQueueing(request *api.NewTask) error {
	if request.After == "" {
		if request.AfterMerge {
			return task.Refuse(task.CodeInvalid, "Name the task whose merge to wait for, with --after.")
		}
		return request.Budget.Check()
	}
	before, err := s.Store.FindTask(task.ParseRef(request.After).ID)
	if err != nil {
		return err
	}
	repo := before.Workspaces[0].Repo
	if request.Repo == "" && request.Linked == nil {
		for _, w := range before.Workspaces[1:] {
			request.Linked = append(request.Linked, w.Repo)
		}
	}
	request.After = before.ID
	request.Repo = cmp.Or(request.Repo, repo)
	switch {
	case before.State == task.Discarded:
		return task.Refuse(task.CodeWrongState, "Task %s was discarded, so nothing can follow it; restore it first.", before.ID)
	case request.Base != "" && folders.Within(repo, request.Repo):
		return task.Refuse(task.CodeInvalid, "A task that follows %s starts from that task's result, so it takes no base; leave one of the two out.", before.ID)
	}
	return request.Budget.Check()
}

// applyQueueing puts what a checked request asks of the queue on its new task.
func applyQueueing(t *task.Task, request api.NewTask) {
	t.Budget = request.Budget
	t.After = request.Following()
	t.Floating = request.Draft || request.After != ""
	if request.Draft {
		t.State = task.Draft
	}
}

// checkAfter spells a predecessor out, and refuses one that leads back to id.
func (s *Service) checkAfter(id task.ID, after *task.After) error {
	if after.Task == "" {
		*after = task.After{}
		return nil
	}
	chain := []string{string(id)}
	for next := after.Task; next != ""; {
		t, err := s.Store.FindTask(next)
		if err != nil {
			return err
		}
		chain = append(chain, string(t.ID))
		next = t.After.Task
		if t.ID == id {
			return task.Refuse(task.CodeInvalid, "That would make a cycle (%s), in which no task could start; choose another task to follow.", strings.Join(chain, " after "))
		}
	}
	after.Task = task.ID(chain[1])
	return nil
}

// ResolveBase fixes where a floating task starts: from its predecessor's result in a
// project that they share, and otherwise from its base as that is now.
func (s *Service) ResolveBase(ctx context.Context, t task.Task) (_ task.Task, err error) {
	if !t.Floating {
		return t, nil
	}
	var before task.Task
	if t.After.Task != "" {
		if before, err = s.Store.FindTask(t.After.Task); err != nil {
			return t, err
		}
	}
	places := slices.Clone(t.Workspaces)
	for i := range places {
		w := &places[i]
		var result task.Workspace
		if shared := ledger.WorkspaceIn(before, w.Project); shared != nil {
			result = *shared
			w.Base = result.Base
			w.LocalBase = result.LocalBase
			w.BaseCommit = cmp.Or(result.Checkpoint, result.BaseCommit)
			w.Target = result.Target
			projects.InheritSettings(w, result)
			if before.State != task.Merged {
				// Its files are the predecessor's, so they are trusted no more than those.
				w.Confined = result.Confined
				continue
			}
		}
		if err := s.moveToTip(ctx, w, result); err != nil {
			return t, err
		}
	}
	return s.Ledger.Update(t.ID, func(t *task.Task) error {
		for i, w := range places {
			t.Workspaces[i].Base = w.Base
			t.Workspaces[i].LocalBase = w.LocalBase
			t.Workspaces[i].BaseCommit = w.BaseCommit
			t.Workspaces[i].Target = w.Target
			t.Workspaces[i].Confined = w.Confined
			t.Workspaces[i].FetchWarning = w.FetchWarning
			projects.InheritSettings(&t.Workspaces[i], w)
		}
		t.Floating = false
		return nil
	})
}

// moveToTip makes a workspace start from its branch as that is now. merged is its predecessor's, if it has one.
func (s *Service) moveToTip(ctx context.Context, w *task.Workspace, merged task.Workspace) error {
	repo, err := s.Git.Open(ctx, w.Repo)
	if err != nil {
		return err
	}
	if renamed, err := repo.TargetName(ctx, *w, ""); err == nil {
		w.Target = renamed
	}
	if _, onRemote := repo.RemoteBranch(ctx, w.Base); w.Target == "" && !onRemote {
		return nil
	}
	branch := cmp.Or(w.Target, w.Base)
	w.FetchWarning = s.Projects.FetchBase(ctx, repo, branch)
	tip, err := repo.ResolveBase(ctx, branch)
	if err != nil {
		return err
	}
	// Work that was merged on a forge may not have reached the local branch yet.
	if merged.Merged == "" || merged.MergedBy != "" || repo.BuildsOn(ctx, task.Workspace{BaseCommit: tip.Commit}, merged.Merged) {
		w.Base = tip.Name
		w.LocalBase = tip.Local
		w.BaseCommit = tip.Commit
	}
	return nil
}
