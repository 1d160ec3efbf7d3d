package convoy

import (
	"cmp"
	"context"
	"os"
	"slices"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/worktree"
)

// ancestors returns a task's parent, that one's parent, and so on.
func (e *Engine) ancestors(t *task.Task) (line []task.Task, err error) {
	for id := t.Parent; id != ""; id = line[len(line)-1].Parent {
		parent, err := e.store.FindTask(id)
		if err != nil {
			return nil, err
		}
		line = append(line, parent)
	}
	return line, nil
}

func roomForSubtasks(t *task.Task, more int) error {
	if room := task.MaxSubtasks - len(t.Subtasks); more > room {
		return task.Refuse(task.CodeLimit, "A task may have %d subtasks in all, and this one has room for %d more; join some of the work.", task.MaxSubtasks, room)
	}
	return nil
}

// startSubtasks stores a subtask for each order in one step with a change to their
// parent, and queues them. If inOrder, each follows the one before.
func (e *Engine) startSubtasks(ctx context.Context, parent task.Task, orders []api.NewTask, inOrder bool, change func(*task.Task) (prompt string, err error)) (_ task.Task, err error) {
	var children []task.Task
	var prompts, starts []string
	defer func() {
		for i := 0; err != nil && i < len(children); i++ {
			_ = os.RemoveAll(e.attachmentFolder(children[i].ID))
		}
	}()
	for i, order := range orders {
		id := e.newID()
		if i == 0 {
			if starts, err = e.startingPoints(ctx, parent, id); err != nil {
				return parent, err
			}
		}
		child, err := e.buildSubtask(ctx, parent, id, order, starts)
		if err != nil {
			return parent, err
		}
		if inOrder && i > 0 {
			child.After.Task, child.Floating = children[i-1].ID, true
		}
		children, prompts = append(children, child), append(prompts, order.Prompt)
	}
	parent, err = e.store.AddSubtasks(parent.ID, children, prompts, func(t *task.Task) (string, error) {
		if err := roomForSubtasks(t, len(children)); err != nil {
			return "", err
		}
		return change(t)
	})
	if err != nil {
		return parent, err
	}
	for _, child := range children {
		e.submitMember(child.ID)
	}
	e.feed.taskChanged(parent.ID)
	return parent, nil
}

// startingPoints returns, for each workspace, a commit of the parent's files as they are now.
func (e *Engine) startingPoints(ctx context.Context, parent task.Task, firstChild task.ID) (commits []string, err error) {
	err = e.eachRepo(ctx, parent.Parts(), func(part task.Task, repo *worktree.Repo) error {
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
func (e *Engine) buildSubtask(ctx context.Context, parent task.Task, id task.ID, order api.NewTask, starts []string) (task.Task, error) {
	// Any base with sound settings will do, since it is replaced below.
	first := parent.Workspaces[0]
	order.Repo = first.Repo
	order.Base = cmp.Or(first.SettingsCommit, first.BaseCommit)
	for _, w := range parent.Workspaces[1:] {
		order.Linked, order.Base = append(order.Linked, w.Repo), "HEAD"
	}
	checked, err := e.checkTask(ctx, order)
	if err != nil {
		return task.Task{}, err
	}
	t, err := e.buildTask(ctx, checked, id, task.Origin{Parent: parent.ID, Schedule: parent.Schedule})
	if err != nil {
		return t, err
	}
	t.Last().Cause = task.CauseDelegated
	for i, from := range parent.Workspaces {
		w := &t.Workspaces[i]
		w.Base, w.BaseCommit, w.Target, w.NoSubmodules = from.Base, starts[i], from.Target, from.NoSubmodules
		// Its files are the parent's, so they are trusted no more than those.
		w.Confined = from.Confined
		inheritSettings(w, from)
	}
	return e.attachToNew(t, checked.files)
}

// stopSubtasks ends the work below a claimed task. Locks are only ever taken from parent to child.
func (e *Engine) stopSubtasks(ctx context.Context, t task.Task) (err error) {
	// The last first: stopping one frees a slot, which must not start the next.
	for _, s := range slices.Backward(t.Subtasks) {
		_, failure := e.Stop(ctx, s.ID)
		err = cmp.Or(err, failure)
	}
	return err
}

// discardSubtasks discards the open subtasks of a discarded task, and returns notes for the user.
func (e *Engine) discardSubtasks(ctx context.Context, t task.Task) (notes []string) {
	stopErr := e.stopSubtasks(ctx, t)
	children, err := e.store.Subtasks(&t)
	if err = cmp.Or(err, stopErr); err != nil {
		return []string{"Its subtasks were left as they are: " + err.Error()}
	}
	return e.closeSubtasks(ctx, t, slices.DeleteFunc(children, func(child task.Task) bool { return child.State.Closed() }), "discarded with it")
}

// tidySubtasks discards the subtasks of a merged task that have nothing more to give.
func (e *Engine) tidySubtasks(ctx context.Context, t task.Task) (notes []string) {
	children, _ := e.store.Subtasks(&t) // What cannot be read stays open.
	spent := slices.DeleteFunc(children, func(child task.Task) bool {
		needed := e.stillNeeded(ctx, t, child)
		if needed {
			notes = append(notes, "Subtask "+string(child.ID)+" stays open, since it has work that this task did not take.")
		}
		return needed || child.State.Closed()
	})
	return append(notes, e.closeSubtasks(ctx, t, spent, "closed, since nothing was left to take")...)
}

// stillNeeded reports whether an open subtask, or one below it, is at work or has changes that were not taken.
func (e *Engine) stillNeeded(ctx context.Context, parent, child task.Task) bool {
	if _, settled := child.Ending(); child.State.Closed() || !settled {
		return !settled
	}
	gifts, errGifts := e.giftsOf(ctx, parent, child)
	below, errBelow := e.store.Subtasks(&child)
	return errGifts != nil || errBelow != nil || slices.ContainsFunc(gifts, gift.holdsChanges) ||
		slices.ContainsFunc(below, func(grandchild task.Task) bool { return e.stillNeeded(ctx, child, grandchild) })
}

func (e *Engine) closeSubtasks(ctx context.Context, t task.Task, children []task.Task, how string) (notes []string) {
	closed := 0
	for _, child := range children {
		discarded, err := e.Discard(ctx, child.ID)
		if err == nil {
			closed++
			err = e.markDragged(t.ID, child.ID, true)
		}
		if notes = append(notes, discarded.Notes...); err != nil {
			notes = append(notes, "Subtask "+string(child.ID)+": "+err.Error())
		}
	}
	if closed > 0 {
		notes = append(notes, task.Count(closed, "subtask")+" "+how+".")
	}
	return notes
}

// restoreSubtasks brings back those that were closed along with a task. One that
// fails to come back stays discarded, and says why when it is restored by itself.
func (e *Engine) restoreSubtasks(ctx context.Context, id task.ID) {
	t, _ := e.store.FindTask(id)
	for _, s := range t.Subtasks {
		if s.Dragged {
			_, _ = e.Restore(ctx, s.ID)
			_ = e.markDragged(t.ID, s.ID, false)
		}
	}
}

func (e *Engine) markDragged(parent, child task.ID, dragged bool) error {
	_, err := e.update(parent, func(t *task.Task) error {
		t.Subtask(child).Dragged = dragged
		return nil
	})
	return err
}

// describeFamily adds a task's parent and subtasks to its detail.
func (e *Engine) describeFamily(t task.Task, detail *api.TaskDetail) error {
	children, err := e.store.Subtasks(&t)
	if err != nil {
		return err
	}
	for _, child := range children {
		detail.Children = append(detail.Children, e.summarize(child))
	}
	if t.Parent != "" {
		parent, err := e.store.FindTask(t.Parent)
		detail.ParentTitle = parent.Title
		return err
	}
	return nil
}
