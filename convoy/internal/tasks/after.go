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
	"drover/worktree"
)

// checkQueueing checks what a request asks of the queue, and spells its predecessors out.
func (s *Service) checkQueueing(request *api.NewTask) error {
	if request.AfterMerge && request.Following().Task == "" {
		return task.Refuse(task.CodeInvalid, "Name the task whose merge to wait for, with --after.")
	}
	predecessors, err := s.findPredecessors(request.Following())
	if err != nil {
		return err
	}
	request.Follow(task.AfterAll(task.IDs(predecessors), request.AfterMerge))
	for _, before := range predecessors {
		repo := before.Workspaces[0].Repo
		if request.Repo == "" && request.Linked == nil {
			for _, w := range before.Workspaces[1:] {
				request.Linked = append(request.Linked, w.Repo)
			}
		}
		request.Repo = cmp.Or(request.Repo, repo)
		switch {
		case before.State == task.Discarded:
			return task.Refuse(task.CodeWrongState, "Task %s was discarded, so nothing can follow it; restore it first.", before.ID)
		case request.Base != "" && folders.Within(repo, request.Repo):
			return task.Refuse(task.CodeInvalid, "A task that follows %s starts from that task's result, so it takes no base; leave one of the two out.", before.ID)
		}
	}
	return request.Budget.Check()
}

// findPredecessors returns the tasks to follow, which may be named by prefixes.
func (s *Service) findPredecessors(after task.After) (found []task.Task, err error) {
	names := after.Tasks()
	if len(names) > task.MostPredecessors {
		return nil, task.Refuse(task.CodeInvalid, "A task can follow at most %d others; name fewer.", task.MostPredecessors)
	}
	for _, name := range names {
		before, err := s.Store.FindTask(task.ParseRef(name).ID)
		if err != nil {
			return nil, err
		}
		found = append(found, before)
	}
	return found, nil
}

// applyQueueing puts what a checked request asks of the queue on its new task.
func applyQueueing(t *task.Task, request api.NewTask) {
	t.Budget = request.Budget
	t.After = request.Following()
	t.Floating = request.Draft || t.After.Task != ""
	if request.Draft {
		t.State = task.Draft
	}
}

// checkAfter spells the predecessors out, and refuses one that leads back to id.
func (s *Service) checkAfter(id task.ID, after *task.After) error {
	predecessors, err := s.findPredecessors(*after)
	if err != nil {
		return err
	}
	*after = task.AfterAll(task.IDs(predecessors), after.Merged)
	return s.checkNoCycle([]string{string(id)}, after.Tasks(), map[task.ID]bool{})
}

// checkNoCycle refuses if one of next leads to the first task of chain. It looks at each task once.
func (s *Service) checkNoCycle(chain []string, next []task.ID, seen map[task.ID]bool) error {
	for _, id := range next {
		longer := append(slices.Clip(chain), string(id))
		if string(id) == chain[0] {
			return task.Refuse(task.CodeInvalid, "That would make a cycle (%s), in which no task could start; choose another task to follow.", strings.Join(longer, " after "))
		}
		if seen[id] {
			continue
		}
		seen[id] = true
		t, err := s.Store.FindTask(id)
		if err != nil {
			return err
		}
		if err := s.checkNoCycle(longer, t.Predecessors(), seen); err != nil {
			return err
		}
	}
	return nil
}

// start is where a floating task begins.
type start struct {
	// places are its workspaces, each with its base.
	places  []task.Workspace
	builtOn []task.ID
}

// ResolveBase fixes where a floating task starts: from its predecessors' results in a
// project that they share, and otherwise from its base as that is now.
func (s *Service) ResolveBase(ctx context.Context, t task.Task) (task.Task, error) {
	if !t.Floating {
		return t, nil
	}
	from, err := s.findStart(ctx, t)
	if err != nil {
		return t, err
	}
	return s.Ledger.Update(t.ID, func(t *task.Task) error {
		for i, w := range from.places {
			t.Workspaces[i].Base = w.Base
			t.Workspaces[i].LocalBase = w.LocalBase
			t.Workspaces[i].BaseCommit = w.BaseCommit
			t.Workspaces[i].Target = w.Target
			t.Workspaces[i].Confined = w.Confined
			t.Workspaces[i].FetchWarning = w.FetchWarning
			projects.InheritSettings(&t.Workspaces[i], w)
		}
		t.BuiltOn = from.builtOn
		t.Floating = false
		return nil
	})
}

func (s *Service) findStart(ctx context.Context, t task.Task) (from start, err error) {
	var before task.Task
	if t.After.Task != "" {
		if before, err = s.Store.FindTask(t.After.Task); err != nil {
			return from, err
		}
	}
	if len(t.After.Also) > 0 || t.After.Merged && before.State != task.Merged {
		return s.joinedStart(ctx, t)
	}
	from.places = slices.Clone(t.Workspaces)
	for i := range from.places {
		w := &from.places[i]
		var result task.Workspace
		if shared := ledger.WorkspaceIn(before, w.Project); shared != nil {
			result = *shared
			startFrom(w, result)
			if before.State != task.Merged {
				// Its files are the predecessor's, so they are trusted no more than those.
				w.Confined = result.Confined
				if len(before.BuiltOn) > 0 {
					// A merge must not carry the predecessor past the tasks that it has to wait for.
					from.builtOn = append(slices.Clone(before.BuiltOn), before.ID)
				}
				continue
			}
		}
		if err := s.moveToTip(ctx, w, result); err != nil {
			return from, err
		}
	}
	return from, nil
}

// startFrom gives a workspace the result of another task's as its base.
func startFrom(w *task.Workspace, result task.Workspace) {
	w.Base = result.Base
	w.LocalBase = result.LocalBase
	w.BaseCommit = cmp.Or(result.Checkpoint, result.BaseCommit)
	w.Target = result.Target
	projects.InheritSettings(w, result)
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
	if !mergedElsewhere(ctx, repo, merged, tip.Commit) {
		w.Base = tip.Name
		w.LocalBase = tip.Local
		w.BaseCommit = tip.Commit
	}
	return nil
}

// mergedElsewhere reports work that was merged on a forge, and has not reached a local commit yet.
func mergedElsewhere(ctx context.Context, repo *worktree.Repo, w task.Workspace, commit string) bool {
	return w.Merged != "" && w.MergedBy == "" && !repo.BuildsOn(ctx, task.Workspace{BaseCommit: commit}, w.Merged)
}
