package tasks

import (
	"cmp"
	"context"
	"slices"

	"drover/convoy/api"
	"drover/convoy/internal/workspace"
	"drover/convoy/task"
	"drover/worktree"
)

// stopSubtasks ends the work below a claimed task. Locks are only ever taken from parent to child.
func (s *Service) stopSubtasks(ctx context.Context, t task.Task) (err error) {
	// The last first: stopping one frees a slot, which must not start the next.
	for _, subtask := range slices.Backward(t.Subtasks) {
		_, failure := s.Stop(ctx, subtask.ID.Whole())
		err = cmp.Or(err, failure)
	}
	return err
}

// discardSubtasks discards the open subtasks of a discarded task, and returns notes for the user.
func (s *Service) discardSubtasks(ctx context.Context, t task.Task) (notes []string) {
	stopErr := s.stopSubtasks(ctx, t)
	children, err := s.Store.Subtasks(&t)
	if err = cmp.Or(err, stopErr); err != nil {
		return []string{"Its subtasks were left as they are: " + err.Error()}
	}
	return s.closeSubtasks(ctx, t, slices.DeleteFunc(children, func(child task.Task) bool { return child.State.Closed() }), "discarded with it")
}

// TidySubtasks discards the subtasks of a merged task that have nothing more to give.
func (s *Service) TidySubtasks(ctx context.Context, t task.Task) (notes []string) {
	children, _ := s.Store.Subtasks(&t) // What cannot be read stays open.
	spent := slices.DeleteFunc(children, func(child task.Task) bool {
		needed := s.stillNeeded(ctx, t, child)
		if needed {
			notes = append(notes, "Subtask "+string(child.ID)+" stays open, since it has work that this task did not take.")
		}
		return needed || child.State.Closed()
	})
	return append(notes, s.closeSubtasks(ctx, t, spent, "closed, since nothing was left to take")...)
}

// stillNeeded reports whether an open subtask, or one below it, is at work or has changes that were not taken.
func (s *Service) stillNeeded(ctx context.Context, parent, child task.Task) bool {
	if _, settled := child.Ending(); child.State.Closed() || !settled {
		return !settled
	}
	untaken, errUntaken := s.UntakenChanges(ctx, parent, child)
	below, errBelow := s.Store.Subtasks(&child)
	return errUntaken != nil || errBelow != nil || slices.ContainsFunc(untaken, subtaskChanges.holdsChanges) ||
		slices.ContainsFunc(below, func(grandchild task.Task) bool { return s.stillNeeded(ctx, child, grandchild) })
}

func (s *Service) closeSubtasks(ctx context.Context, t task.Task, children []task.Task, how string) (notes []string) {
	closed := 0
	for _, child := range children {
		discarded, err := s.Discard(ctx, child.ID.Whole())
		if err == nil {
			closed++
			err = s.markDragged(t.ID, child.ID, true)
		}
		notes = append(notes, discarded.Notes...)
		if err != nil {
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
func (s *Service) restoreSubtasks(ctx context.Context, id task.ID) {
	t, _ := s.Store.FindTask(id)
	for _, subtask := range t.Subtasks {
		if subtask.Dragged {
			_, _ = s.Restore(ctx, subtask.ID.Whole())
			_ = s.markDragged(t.ID, subtask.ID, false)
		}
	}
}

func (s *Service) markDragged(parent, child task.ID, dragged bool) error {
	_, err := s.Ledger.Update(parent, func(t *task.Task) error {
		t.Subtask(child).Dragged = dragged
		return nil
	})
	return err
}

// describeFamily adds a task's parent and subtasks to its detail.
func (s *Service) describeFamily(t task.Task, detail *api.TaskDetail) error {
	children, err := s.Store.Subtasks(&t)
	if err != nil {
		return err
	}
	for _, child := range children {
		detail.Children = append(detail.Children, s.Ledger.Summarize(child))
	}
	if t.Parent != "" {
		parent, err := s.Store.FindTask(t.Parent)
		detail.ParentTitle = parent.Title
		return err
	}
	return nil
}

// subtaskChanges is what a subtask has changed in one project since its parent last took from it.
type subtaskChanges struct {
	Repo     *worktree.Repo
	From, To string
}

func (g subtaskChanges) holdsChanges() bool { return g.From != g.To }

func (s *Service) UntakenChanges(ctx context.Context, parent, child task.Task) (untaken []subtaskChanges, err error) {
	err = s.Ledger.EachRepo(ctx, child.Parts(), func(part task.Task, repo *worktree.Repo) error {
		from, to, err := workspace.AllWork(ctx, repo, part)
		if taken := parent.Subtask(child.ID).Taken; taken != nil {
			from = taken[part.Index()]
		}
		untaken = append(untaken, subtaskChanges{repo, from, to})
		return err
	})
	return untaken, err
}
