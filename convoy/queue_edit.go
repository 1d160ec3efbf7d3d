package convoy

import (
	"context"
	"slices"
	"time"

	"drover/convoy/api"
	"drover/convoy/task"
)

// EditTask changes a draft or a queued task, or the budget of any.
func (e *Engine) EditTask(ctx context.Context, prefix task.ID, edit api.TaskEdit) (api.Task, error) {
	t, release, err := e.claim(ctx, prefix)
	if err != nil {
		return api.Task{}, err
	}
	defer release()
	if err := e.checkEdit(ctx, t, &edit); err != nil {
		return api.Task{}, err
	}
	e.keeper.editing.Lock()
	defer e.keeper.editing.Unlock()
	if edit.After != nil {
		if err := e.checkAfter(t.ID, edit.After); err != nil {
			return api.Task{}, err
		}
	}
	if t, err = e.storeEdit(t.ID, edit); err != nil {
		return api.Task{}, err
	}
	e.redispatch()
	return e.summarize(t), nil
}

func (e *Engine) checkEdit(ctx context.Context, t task.Task, edit *api.TaskEdit) (err error) {
	if edit.Prompt != nil {
		err = task.CheckPrompt(*edit.Prompt)
	}
	if err == nil && edit.Budget != nil {
		err = edit.Budget.Check()
	}
	options := t.Last().Options
	if err == nil && edit.Options != nil {
		options, err = e.checkOptions(*edit.Options)
		edit.Options = &options
	}
	if err == nil && (options.Login() != t.Last().Login() || edit.Draft != nil && !*edit.Draft) {
		err = e.preflight(ctx, options)
	}
	return err
}

// storeEdit holds e.mu throughout, so that the turn cannot start half edited.
func (e *Engine) storeEdit(id task.ID, edit api.TaskEdit) (task.Task, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	at := e.place(id)
	onlyBudget := edit == api.TaskEdit{Budget: edit.Budget}
	t, err := e.store.Advance(id, func(t *task.Task) (string, error) {
		if !onlyBudget && t.State != task.Draft && at < 0 {
			return "", task.Refuse(task.CodeWrongState, "Task %s has left the queue, so only its budget can be changed; send it a follow-up instead.", t.ID)
		}
		return applyEdit(t, edit)
	})
	if err != nil {
		return t, err
	}
	switch {
	case at >= 0 && t.State == task.Draft:
		e.queue = slices.Delete(e.queue, at, at+1)
	case at >= 0:
		e.queue[at] = turnOf(id, t)
	case !onlyBudget && t.State == task.Queued:
		e.lineUp(id)
	}
	if !onlyBudget {
		e.showPrompt(t)
	}
	e.feed.taskChanged(id)
	return t, nil
}

func applyEdit(t *task.Task, edit api.TaskEdit) (prompt string, err error) {
	if t.Begun() && (edit.After != nil && *edit.After != t.After || edit.Draft != nil && *edit.Draft) {
		return "", task.Refuse(task.CodeWrongState, "Task %s has already run, so it cannot become a draft or follow another task.", t.ID)
	}
	if edit.Prompt != nil {
		if prompt = *edit.Prompt; len(t.Attempts) == 1 {
			t.Title = task.TitleOf(prompt)
		}
	}
	if edit.Options != nil {
		t.Reassign(*edit.Options)
	}
	if edit.Budget != nil {
		t.Budget = *edit.Budget
	}
	if edit.After != nil && *edit.After != t.After {
		t.After, t.Floating = *edit.After, true
	}
	switch {
	case edit.Draft == nil || *edit.Draft == (t.State == task.Draft):
	case *edit.Draft:
		t.Floating, err = true, t.Become(task.Draft)
	default:
		t.Last().Queued, err = time.Now().UTC(), t.Become(task.Queued)
	}
	return prompt, err
}
