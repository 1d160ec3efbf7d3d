package checks

import (
	"context"
	"log/slog"

	"drover/convoy/api"
	"drover/convoy/task"
)

// SetAutopilot switches the autopilot of a task and of its open subtasks. The autopilot acts
// when checks end, so switching it on runs them again if it has work there, in the same stored step.
func (s *Service) SetAutopilot(ctx context.Context, ref task.Ref, choice api.AutopilotChoice) (api.Task, error) {
	t, release, err := s.Ledger.ClaimFor(ctx, ref, task.OpAutopilot)
	if err != nil {
		return api.Task{}, err
	}
	defer release()
	checkAgain := choice.On && !t.Autopilot.On() && s.leavesAutopilotWork(t)
	if checkAgain {
		if t, err = s.Ledger.BeforeOp(ctx, t, task.OpCheck); err != nil {
			return api.Task{}, err
		}
		// Counts what was edited by hand. The checks report a worktree that cannot be read.
		_, _ = s.Reviews.Refresh(ctx, t.ID.Whole())
	}
	// The pauses that hold a queued turn depend on the choice.
	_, endEdit := s.Queue.BeginEdit(t.ID)
	defer endEdit()
	t, err = s.Ledger.Update(t.ID, func(t *task.Task) error {
		t.SetAutopilot(choice.On)
		if checkAgain && t.State.Settled() {
			return queueChecks(t)
		}
		return nil
	})
	if err != nil {
		return api.Task{}, err
	}
	slog.Info("autopilot switched", "task", t.ID, "on", choice.On, "checks_again", checkAgain)
	if err := s.setAutopilotOfSubtasks(ctx, t, choice); err != nil {
		return api.Task{}, err
	}
	return s.Ledger.Summarize(t), nil
}

// leavesAutopilotWork reports a settled task whose checks failed, or a canary that they could release.
func (s *Service) leavesAutopilotWork(t task.Task) bool {
	if t.Allows(task.OpCheck, s.Ledger.Lent(t.ID)) != nil || t.Last().Verdict == nil {
		return false
	}
	checkedCanary := t.State == task.Ready && t.CheckStanding() != task.StandingNone && s.Store.HoldsConvoy(&t)
	return checkedCanary || t.Last().Verdict.Reason == task.CheckFailed
}

func (s *Service) setAutopilotOfSubtasks(ctx context.Context, parent task.Task, choice api.AutopilotChoice) error {
	children, err := s.Store.Subtasks(&parent)
	if err != nil {
		return err
	}
	for _, child := range children {
		if child.State.Closed() {
			continue
		}
		if _, err := s.SetAutopilot(ctx, child.ID.Whole(), choice); err != nil {
			return err
		}
	}
	return nil
}
