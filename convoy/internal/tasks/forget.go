package tasks

import (
	"context"
	"slices"

	"drover/convoy/api"
	"drover/convoy/task"
)

// Forget erases a closed task for good, with its subtasks. Each task's record goes
// last, so what a failure or a crash leaves is still listed and can be forgotten again.
func (s *Service) Forget(ctx context.Context, ref task.Ref) (api.Forgotten, error) {
	t, err := s.Store.FindTask(ref.ID)
	if err != nil {
		return api.Forgotten{}, err
	}
	if t.Parent != "" {
		parent, release, err := s.Ledger.Claim(ctx, t.Parent.Whole())
		if err != nil {
			return api.Forgotten{}, err
		}
		defer release()
		if !parent.State.Closed() {
			return api.Forgotten{}, task.Refuse(task.CodeWrongState, "Task %s is a subtask of %s, which is still open; merge or discard that first.", t.ID, parent.ID)
		}
	}
	family, release, err := s.claimFamily(ctx, t.ID)
	defer release()
	if err != nil {
		return api.Forgotten{}, err
	}
	if err := s.checkNothingNeeds(family); err != nil {
		return api.Forgotten{}, err
	}
	ctx = context.WithoutCancel(ctx)
	forgotten := api.Forgotten{ID: t.ID}
	for _, member := range slices.Backward(family) {
		notes, err := s.forgetOne(ctx, member)
		if err != nil {
			return api.Forgotten{}, err
		}
		forgotten.Notes = append(forgotten.Notes, notes...)
		if member.ID != t.ID {
			forgotten.Subtasks = append(forgotten.Subtasks, member.ID)
		}
	}
	if err := s.Store.Scrub(); err != nil {
		forgotten.Notes = append(forgotten.Notes, "Its text may still be in the database's file and its backup, until an engine starts with room to rewrite them: "+err.Error())
	}
	return forgotten, nil
}

// claimFamily claims a task and all the subtasks below it, each parent before its own. Call release even after an error.
func (s *Service) claimFamily(ctx context.Context, top task.ID) (family []task.Task, release func(), err error) {
	var releases []func()
	release = func() {
		for _, release := range releases {
			release()
		}
	}
	for waiting := []task.ID{top}; len(waiting) > 0; waiting = waiting[1:] {
		t, releaseOne, err := s.Ledger.Claim(ctx, waiting[0].Whole())
		if err != nil {
			return nil, release, err
		}
		releases = append(releases, releaseOne)
		if t.ID != top && !t.State.Closed() {
			return nil, release, task.Refuse(task.CodeWrongState, "Task %s has a subtask that is still open, %s; merge or discard that first.", top, t.ID)
		}
		if err := t.Allows(task.OpForget, false); err != nil {
			return nil, release, err
		}
		if len(task.OpenHarms(t.Harms)) > 0 {
			return nil, release, task.Refuse(task.CodeWrongState, "Task %s holds the only copy of your own work that its agent changed; put that back, or leave it as it is, first.", t.ID)
		}
		family = append(family, t)
		for _, subtask := range t.Subtasks {
			waiting = append(waiting, subtask.ID)
		}
	}
	return family, release, nil
}

// checkNothingNeeds refuses if an open task could start or land differently without one of some tasks.
func (s *Service) checkNothingNeeds(family []task.Task) error {
	open, err := s.Store.OpenTasks()
	if err != nil {
		return err
	}
	for _, t := range family {
		for _, other := range open {
			if slices.Contains(other.Predecessors(), t.ID) {
				return task.Refuse(task.CodeWrongState, "Task %s follows %s, and is still open; merge or discard it first.", other.ID, t.ID)
			}
			if t.Convoy == "" || other.Convoy != t.Convoy {
				continue
			}
			convoy, err := s.Store.FindConvoy(t.Convoy)
			if err != nil {
				return err
			}
			if convoy.Held() && convoy.Canary == t.ID {
				return task.Refuse(task.CodeWrongState, "The rest of its convoy waits for task %s; release or discard those tasks first.", t.ID)
			}
			pushed := slices.ContainsFunc(t.Workspaces, func(w task.Workspace) bool { return w.Pushed != nil })
			if convoy.Race && (t.State == task.Merged || pushed) {
				return task.Refuse(task.CodeWrongState, "Task %s won a race, and keeps its rival %s from landing too; discard that first.", t.ID, other.ID)
			}
		}
	}
	return nil
}

func (s *Service) forgetOne(ctx context.Context, t task.Task) (notes []string, err error) {
	if err := s.Queue.StopOpinion(ctx, t); err != nil {
		return nil, err
	}
	if notes, err = s.Workspace.Forget(ctx, t); err != nil {
		return nil, err
	}
	if err := s.Store.ForgetFiles(t.ID); err != nil {
		return nil, err
	}
	return notes, s.Ledger.Forget(t.ID)
}
