package tasks

import (
	"context"

	"github.com/google/uuid"

	"drover/convoy/api"
	"drover/convoy/internal/ledger"
	"drover/convoy/task"
)

// Send gives a message to the running turn, or else makes it a follow-up.
func (s *Service) Send(ctx context.Context, ref task.Ref, text string) (api.Sent, error) {
	if err := task.CheckPrompt(text); err != nil {
		return api.Sent{}, err
	}
	t, release, err := s.claimForMessage(ctx, ref)
	if err != nil {
		return api.Sent{}, err
	}
	defer release()
	number := 0
	steered := false
	if live := s.Turns.Live(t.ID); live != nil {
		// The receipt is stored first, so a crash leaves the message uncertain, never lost or repeated.
		steer := task.Steer{ID: uuid.NewString(), Text: text}
		_, err = s.Ledger.Update(t.ID, func(t *task.Task) error {
			number = t.Post(text)
			receipt := t.Receipt(number)
			receipt.Attempt = t.Last().Number
			receipt.Steer = steer.ID
			return nil
		})
		if err != nil {
			return api.Sent{}, err
		}
		steered = live.Steer(steer)
	}
	if !steered {
		_, err = s.postFollowUp(t.ID, func(t *task.Task) {
			if number == 0 {
				number = t.Post(text)
			}
			t.Defer(number)
		})
		if err != nil {
			return api.Sent{}, err
		}
	}
	ledger.Log(t.ID).Info("message taken", "number", number, "into_running_turn", steered)
	if t, err = s.Store.FindTask(t.ID); err != nil {
		return api.Sent{}, err
	}
	return api.Sent{Task: s.Ledger.Summarize(t), Receipt: *t.Receipt(number)}, nil
}
