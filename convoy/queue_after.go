package convoy

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"drover/convoy/api"
	"drover/convoy/task"
)

// checkQueueing checks what a request asks of the queue, and spells its predecessor out.
func (e *Engine) checkQueueing(request *api.NewTask) error {
	if request.After == "" {
		if request.AfterMerge {
			return task.Refuse(task.CodeInvalid, "Name the task whose merge to wait for, with --after.")
		}
		return request.Budget.Check()
	}
	before, err := e.store.FindTask(request.After)
	if err != nil {
		return err
	}
	repo := before.Workspaces[0].Repo
	if request.Repo == "" && request.Linked == nil {
		for _, w := range before.Workspaces[1:] {
			request.Linked = append(request.Linked, w.Repo)
		}
	}
	request.After, request.Repo = before.ID, cmp.Or(request.Repo, repo)
	switch {
	case before.State == task.Discarded:
		return task.Refuse(task.CodeWrongState, "Task %s was discarded, so nothing can follow it; restore it first.", before.ID)
	case request.Base != "" && within(repo, request.Repo):
		return task.Refuse(task.CodeInvalid, "A task that follows %s starts from that task's result, so it takes no base; leave one of the two out.", before.ID)
	}
	return request.Budget.Check()
}

// applyQueueing puts what a checked request asks of the queue on its new task.
func applyQueueing(t *task.Task, request api.NewTask) {
	t.Budget, t.After = request.Budget, task.After{Task: request.After, Merged: request.AfterMerge}
	if t.Floating = request.Draft || request.After != ""; request.Draft {
		t.State = task.Draft
	}
}

// checkAfter spells a predecessor out, and refuses one that leads back to id.
func (e *Engine) checkAfter(id task.ID, after *task.After) error {
	if after.Task == "" {
		*after = task.After{}
		return nil
	}
	chain := []string{string(id)}
	for next := after.Task; next != ""; {
		t, err := e.store.FindTask(next)
		if err != nil {
			return err
		}
		if chain, next = append(chain, string(t.ID)), t.After.Task; t.ID == id {
			return task.Refuse(task.CodeInvalid, "That would make a cycle (%s), in which no task could start; choose another task to follow.", strings.Join(chain, " after "))
		}
	}
	after.Task = task.ID(chain[1])
	return nil
}

func (r *round) predecessor(t *turn) hold {
	after := t.task.After
	if after.Task == "" || !t.task.Floating {
		return hold{}
	}
	before, err := r.store.FindTask(after.Task)
	name := "task " + string(after.Task)
	if err == nil {
		name = fmt.Sprintf("“%s” (%s)", task.OneLine(before.Title, 60), name)
	}
	failed := func(how string) hold {
		return hold{rule: task.HoldAfterFailed, why: "Held: " + name + ", which it follows, " + how}
	}
	switch {
	case err != nil:
		return failed("cannot be read")
	case before.State == task.Merged, before.State == task.Ready && !after.Merged:
		return hold{}
	case before.State == task.NeedsAttention && before.Parked.IsZero():
		return failed("needs attention")
	case before.State == task.Stopped, before.State == task.Discarded:
		return failed("was " + string(before.State))
	case before.State == task.Draft:
		return hold{rule: task.HoldAfter, why: "Waiting for " + name + ", which is a draft"}
	case after.Merged:
		return hold{rule: task.HoldAfter, why: "Waiting for " + name + " to be merged"}
	}
	return hold{rule: task.HoldAfter, why: "Waiting for " + name}
}

// anchor fixes where a floating task starts: from its predecessor's result in a
// project that they share, and otherwise from its base as that is now.
func (e *Engine) anchor(ctx context.Context, t task.Task) (_ task.Task, err error) {
	if !t.Floating {
		return t, nil
	}
	var before task.Task
	if t.After.Task != "" {
		if before, err = e.store.FindTask(t.After.Task); err != nil {
			return t, err
		}
	}
	places := slices.Clone(t.Workspaces)
	for i := range places {
		w := &places[i]
		var result task.Workspace
		if shared := workspaceIn(before, w.Project); shared != nil {
			result = *shared
			w.Base, w.BaseCommit, w.Target = result.Base, cmp.Or(result.Checkpoint, result.BaseCommit), result.Target
			inheritSettings(w, result)
			if before.State != task.Merged {
				continue
			}
		}
		if w.Target == "" {
			continue
		}
		repo, err := e.git.Open(ctx, w.Repo)
		if err != nil {
			return t, err
		}
		tip, err := repo.ResolveBase(ctx, w.Target)
		if err != nil {
			return t, err
		}
		// Work that was merged on a forge may not have reached the local branch yet.
		if result.Merged == "" || repo.BuildsOn(ctx, task.Workspace{BaseCommit: tip.Commit}, result.Merged) {
			w.Base, w.BaseCommit = tip.Name, tip.Commit
		}
	}
	return e.update(t.ID, func(t *task.Task) error {
		for i, w := range places {
			t.Workspaces[i].Base, t.Workspaces[i].BaseCommit, t.Workspaces[i].Target = w.Base, w.BaseCommit, w.Target
			inheritSettings(&t.Workspaces[i], w)
		}
		t.Floating = false
		return nil
	})
}

// carried returns the open predecessors whose work lands with a workspace's, each
// at the checkpoint that its follower started from.
func (e *Engine) carried(t task.Task, w task.Workspace) (carried []task.Workspace) {
	for t.After.Task != "" {
		before, err := e.store.FindTask(t.After.Task)
		shared := workspaceIn(before, w.Project)
		if err != nil || shared == nil || before.State == task.Merged {
			break
		}
		result := *shared
		result.Checkpoint = w.BaseCommit
		carried, t, w = append(carried, result), before, result
	}
	return carried
}
