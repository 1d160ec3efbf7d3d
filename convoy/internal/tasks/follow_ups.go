package tasks

import (
	"context"
	"slices"
	"strings"

	"drover/convoy/api"
	"drover/convoy/task"
)

// FollowUp stores a message for a task. A settled task is sent its oldest at once.
func (s *Service) FollowUp(ctx context.Context, ref task.Ref, text string) (api.Task, error) {
	t, release, err := s.claimForMessage(ctx, ref)
	if err != nil {
		return api.Task{}, err
	}
	defer release()
	if strings.TrimSpace(text) == "" && len(t.FollowUps) > 0 {
		return s.postFollowUp(t.ID, nil)
	}
	if err := task.CheckPrompt(text); err != nil {
		return api.Task{}, err
	}
	return s.postFollowUp(t.ID, func(t *task.Task) { t.Defer(t.Post(text)) })
}

// claimForMessage claims a task that can be sent a message.
func (s *Service) claimForMessage(ctx context.Context, ref task.Ref) (task.Task, func(), error) {
	t, release, err := s.Ledger.ClaimFor(ctx, ref, task.OpMessage)
	if err != nil {
		return t, nil, err
	}
	if err := s.Queue.WithinBudget(&t); err != nil {
		release()
		return t, nil, err
	}
	return t, release, nil
}

// postFollowUp adds a follow-up, unless add is nil, and sends a settled task its oldest.
func (s *Service) postFollowUp(id task.ID, add func(*task.Task)) (api.Task, error) {
	t, err := s.Ledger.NextTurn(id, func(t *task.Task) (string, error) {
		if add != nil {
			add(t)
		}
		// A parked task has its own request to finish first.
		if t.State.Settled() && len(t.FollowUps) > 0 && (add == nil || t.Parked.IsZero()) {
			return t.SendFollowUp("")
		}
		return "", nil
	})
	if err != nil {
		return api.Task{}, err
	}
	return s.Ledger.Summarize(t), nil
}

// ChangeFollowUp replaces the text of a follow-up or, for nil, removes it.
func (s *Service) ChangeFollowUp(ref task.Ref, number int, text *string) (api.Task, error) {
	if text != nil {
		if err := task.CheckPrompt(*text); err != nil {
			return api.Task{}, err
		}
	}
	t, err := s.Ledger.UpdateRef(ref, func(t *task.Task) error {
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
	return s.Ledger.Summarize(t), nil
}
