package convoy

import (
	"context"
	"slices"
	"strings"

	"drover/agents"
	"drover/convoy/api"
	"drover/convoy/task"
)

// conclude settles a task. In the same stored step it parks one that met a usage
// limit, or turns the oldest follow-up of a ready one into its next attempt: so
// a crash can neither lose that message nor send it twice.
func (e *Engine) conclude(ctx context.Context, id task.ID, settle func(*task.Task) error) error {
	stopped := ctx.Err() != nil && agents.HaltOf(ctx) == agents.HaltStop
	e.mu.Lock()
	settings := e.keeper.settings()
	e.mu.Unlock()
	t, err := e.store.Advance(id, e.orAwaitSubtasks(id, func(t *task.Task) (string, error) {
		if err := settle(t); err != nil || stopped || settings.Allowance(t).Spent() {
			return "", err
		}
		if mayPark(t) {
			t.Parked = e.keeper.now().UTC()
		}
		if t.OwesAnswers() && t.Last().Verdict.Reason == task.Unanswered {
			return t.ContinueWithAnswers()
		}
		if t.State != task.Ready || len(t.FollowUps) == 0 {
			return "", nil
		}
		return t.SendFollowUp(task.CauseFollowUp)
	}))
	if err != nil {
		return err
	}
	if t.State == task.Queued {
		e.submit(t)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if !t.Parked.IsZero() {
		e.keeper.parked[id] = true
	}
	e.feed.taskChanged(id)
	return nil
}

// FollowUp stores a message for a task. A settled task is sent its oldest at once.
func (e *Engine) FollowUp(ctx context.Context, prefix task.ID, text string) (api.Task, error) {
	t, release, err := e.claimForMessage(ctx, prefix)
	if err != nil {
		return api.Task{}, err
	}
	defer release()
	if strings.TrimSpace(text) == "" && len(t.FollowUps) > 0 {
		return e.postFollowUp(t.ID, nil)
	}
	if err := task.CheckPrompt(text); err != nil {
		return api.Task{}, err
	}
	return e.postFollowUp(t.ID, func(t *task.Task) { t.Defer(t.Post(text)) })
}

// claimForMessage claims a task that can be sent a message.
func (e *Engine) claimForMessage(ctx context.Context, prefix task.ID) (task.Task, func(), error) {
	t, release, err := e.claimFor(ctx, prefix, task.OpMessage)
	if err != nil {
		return t, nil, err
	}
	if err := e.withinBudget(&t); err != nil {
		release()
		return t, nil, err
	}
	return t, release, nil
}

// postFollowUp adds a follow-up, unless add is nil, and sends a settled task its oldest.
func (e *Engine) postFollowUp(id task.ID, add func(*task.Task)) (api.Task, error) {
	sent := false
	t, err := e.store.Advance(id, func(t *task.Task) (string, error) {
		if add != nil {
			add(t)
		}
		// A parked task has its own request to finish first.
		if sent = t.State.Settled() && len(t.FollowUps) > 0 && (add == nil || t.Parked.IsZero()); sent {
			return t.SendFollowUp("")
		}
		return "", nil
	})
	if err != nil {
		return api.Task{}, err
	}
	if sent {
		return e.submit(t), nil
	}
	e.feed.taskChanged(t.ID)
	return e.summarize(t), nil
}

// ChangeFollowUp replaces the text of a follow-up or, for nil, removes it.
func (e *Engine) ChangeFollowUp(prefix task.ID, number int, text *string) (api.Task, error) {
	if text != nil {
		if err := task.CheckPrompt(*text); err != nil {
			return api.Task{}, err
		}
	}
	t, err := e.store.UpdateTask(prefix, func(t *task.Task) error {
		switch at := slices.IndexFunc(t.FollowUps, func(f task.FollowUp) bool { return f.Number == number }); {
		case at < 0:
			return task.Refuse(task.CodeWrongState, "Task %s has no follow-up %d waiting; it may have been sent already.", t.ID, number)
		case text == nil:
			t.FollowUps = slices.Delete(t.FollowUps, at, at+1)
			t.Receipts = slices.DeleteFunc(t.Receipts, func(r task.Receipt) bool { return r.Number == number })
		default:
			t.FollowUps[at].Text = *text
			if receipt := t.Receipt(number); receipt != nil {
				receipt.Text = *text
			}
		}
		return nil
	})
	if err != nil {
		return api.Task{}, err
	}
	e.feed.taskChanged(t.ID)
	return e.summarize(t), nil
}
