package tasks

import (
	"context"

	"drover/convoy/autopilot"
	"drover/convoy/internal/ledger"
	"drover/convoy/task"
)

// GoOnAnswered queues the request of a task again, once the user has answered for the commands that stopped it.
func (s *Service) GoOnAnswered(ctx context.Context, seen task.Task) error {
	t, release, err := s.Ledger.Claim(ctx, seen.ID.Whole())
	if err != nil {
		return err
	}
	defer release()
	if t.State != task.NeedsAttention || len(t.Attempts) != len(seen.Attempts) || s.Ledger.Lent(t.ID) {
		return nil
	}
	request, err := s.Store.Prompt(t.ID, autopilot.Interrupted(&t).Number)
	if err != nil {
		return err
	}
	ledger.Log(t.ID).Info("going on, since the repository's commands have their answer")
	_, err = s.Ledger.NextTurn(t.ID, func(t *task.Task) (string, error) {
		t.NoteStep(task.AutopilotStep{Kind: task.StepWait, Why: "You answered for the repository's commands, so the task went on."})
		return request, autopilot.Repeat(t, task.CauseAutopilot)
	})
	return err
}
