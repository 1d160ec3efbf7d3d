package convoy

import (
	"context"
	"fmt"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/worktree"
)

// Discard takes a checkpoint of a settled task, and then clears its worktree away.
func (e *Engine) Discard(ctx context.Context, prefix task.ID) (api.Closed, error) {
	t, release, err := e.claimSettled(ctx, prefix, task.OpDiscard)
	if err != nil {
		return api.Closed{}, err
	}
	defer release()
	defer e.rearranging(t.ID)()
	ctx = context.WithoutCancel(ctx)
	saved := make([]struct {
		repo       *worktree.Repo
		checkpoint worktree.Checkpoint
		err        error
	}, len(t.Workspaces))
	for i, w := range t.Workspaces {
		s := &saved[i]
		if s.repo, s.err = e.git.Open(ctx, w.Repo); s.err == nil && t.EverStarted() {
			s.checkpoint, s.err = lastCheckpoint(ctx, s.repo, t.ID, w)
		}
	}
	t, err = e.update(t.ID, func(t *task.Task) error {
		for i, s := range saved {
			if s.err == nil && s.checkpoint.Commit != "" {
				recordCheckpoint(&t.Workspaces[i], s.checkpoint)
			}
			t.Workspaces[i].MergeQueue = nil
		}
		return t.Become(task.Discarded)
	})
	if err != nil {
		return api.Closed{}, err
	}
	closed := api.Closed{Task: e.summarize(t)}
	for i, part := range t.Parts() {
		if s, w := saved[i], part.Workspace(); s.err != nil {
			e.shells.stop(t.ID)
			closed.Notes = append(closed.Notes, fmt.Sprintf("No checkpoint could be taken, so %s was left as it is: %v", w.Worktree, s.err))
		} else {
			closed.Notes = append(closed.Notes, w.Say(e.clearAway(ctx, s.repo, part)...)...)
		}
	}
	closed.Notes = append(closed.Notes, dropFolder(t)...)
	closed.Notes = append(closed.Notes, e.discardSubtasks(ctx, t)...)
	return closed, nil
}

// Restore brings a discarded task back, with its branch and its worktree.
func (e *Engine) Restore(ctx context.Context, prefix task.ID) (api.Task, error) {
	t, release, err := e.claimFor(ctx, prefix, task.OpRestore)
	if err != nil {
		return api.Task{}, err
	}
	defer release()
	defer e.rearranging(t.ID)()
	if t.EverStarted() {
		if err := e.rebuild(ctx, t); err != nil {
			return api.Task{}, err
		}
	}
	if t, err = e.update(t.ID, func(t *task.Task) error { return t.Become(t.Before) }); err != nil {
		return api.Task{}, err
	}
	return e.reopened(ctx, t.ID)
}

// reopened returns a task that is back, after a look at the files that it was
// closed with. It is back even if that look fails.
func (e *Engine) reopened(ctx context.Context, id task.ID) (api.Task, error) {
	e.restoreSubtasks(ctx, id)
	_, _ = e.Refresh(ctx, id)
	detail, err := e.Task(ctx, id)
	return detail.Task, err
}

// rebuild gives a closed task its branches, its worktrees and its ignored files again.
func (e *Engine) rebuild(ctx context.Context, t task.Task) error {
	return e.eachRepo(ctx, t.Parts(), func(part task.Task, repo *worktree.Repo) error {
		if _, err := repo.Ensure(ctx, t.ID, *part.Workspace()); err != nil {
			return err
		}
		return e.kept(*part.Workspace()).bringBack()
	})
}

// lastCheckpoint saves the worktree as it is now, rebuilding it first if it was deleted.
func lastCheckpoint(ctx context.Context, repo *worktree.Repo, id task.ID, w task.Workspace) (worktree.Checkpoint, error) {
	if _, err := repo.Ensure(ctx, id, w); err != nil {
		return worktree.Checkpoint{}, err
	}
	return repo.Checkpoint(ctx, id, w, "closed")
}

// clearAway removes a closed task's chosen worktree and its branch, and returns notes on
// whatever stayed.
func (e *Engine) clearAway(ctx context.Context, repo *worktree.Repo, t task.Task) (notes []string) {
	w := *t.Workspace()
	notes = e.windDown(ctx, repo, t)
	if err := e.endOpinion(ctx, t); err != nil {
		notes = append(notes, "The second opinion could not be stopped: "+err.Error())
	}
	ignored, err := repo.Ignored(ctx, w)
	if err == nil && len(ignored) > 0 {
		kept := e.kept(w)
		err = kept.setAside(ignored)
		notes = append(notes, kept.note(ignored))
	}
	if err == nil {
		err = repo.Remove(ctx, t.ID, w)
	}
	if err != nil {
		notes = append(notes, fmt.Sprintf("The worktree was kept at %s: %v", w.Worktree, err))
	}
	return notes
}

// windDown ends what runs in a closed task's worktree before that is removed, and
// returns notes on what went wrong. A merged task has no more use for the files
// that preparing a worktree brings; a discarded one is kept whole.
func (e *Engine) windDown(ctx context.Context, repo *worktree.Repo, t task.Task) (notes []string) {
	e.shells.stop(t.ID)
	b, sound, err := e.benchOf(ctx, repo, t, *t.Workspace())
	if !sound {
		return nil
	}
	if err != nil {
		return []string{"The project's settings could not be read, so no teardown was run: " + err.Error()}
	}
	notes = b.tearDown(ctx)
	if t.State != task.Merged {
		return notes
	}
	// What cannot be listed is kept, like any ignored file.
	if inventory, err := b.place.Inventory(ctx, b.w.Checkpoint); err == nil {
		inventory.DropReproducible()
	}
	return notes
}
