package tasks

import (
	"context"
	"strings"
	"time"

	"drover/convoy/api"
	"drover/convoy/attach"
	"drover/convoy/internal/roster"
	"drover/convoy/task"
)

// carryOn is the prompt of a hand-over that came with none.
const carryOn = "Carry on with this task from where it stands."

// Continue queues another attempt of a settled task, in the same conversation
// unless the task is handed to another agent or account.
func (s *Service) Continue(ctx context.Context, ref task.Ref, next api.Continuation) (api.Task, error) {
	t, release, err := s.Ledger.ClaimSettled(ctx, ref, task.OpContinue)
	if err != nil {
		return api.Task{}, err
	}
	defer release()
	if err := s.Queue.WithinBudget(&t); err != nil {
		return api.Task{}, err
	}
	options, handedOver, err := s.Roster.HandedOver(t.Last().Options, next)
	if err != nil {
		return api.Task{}, err
	}
	next.NewConversation = next.NewConversation || handedOver
	if handedOver && strings.TrimSpace(next.Prompt) == "" {
		next.Prompt = carryOn
	}
	files, err := attach.Check(next.Attach)
	if err != nil {
		return api.Task{}, err
	}
	var sendComments func(*task.Task)
	if next.Prompt, sendComments, err = s.Reviews.WithComments(ctx, t, next.Prompt); err != nil {
		return api.Task{}, err
	}
	if options, err = s.Roster.Inherit(options, next); err != nil {
		return api.Task{}, err
	}
	modeIsDefault := roster.SpellMode(next.Mode) == "" && (t.ModeIsDefault || next.ResetMode)
	if modeIsDefault && (handedOver || next.ResetMode) {
		if options.Mode, err = s.Roster.DefaultModeIn(ctx, t, options.Login()); err != nil {
			return api.Task{}, err
		}
	}
	if options, err = s.Roster.CheckOptions(options); err != nil {
		return api.Task{}, err
	}
	if err := s.Roster.CheckPrompt(options.Agent, next.Prompt); err != nil {
		return api.Task{}, err
	}
	if err := s.Roster.Preflight(s.TaskEnv.AsTask(ctx, t.ID), options); err != nil {
		return api.Task{}, err
	}

	attempt := task.Attempt{Number: t.Last().Number + 1, Options: options, NewConversation: next.NewConversation, Repair: next.Repair, Queued: time.Now().UTC()}
	if !next.NewConversation {
		attempt.Resume = t.Conversation()
	}
	t, err = s.keepAttachments(t.ID, files, func(record func(*task.Task)) (task.Task, error) {
		return s.Ledger.NextTurn(t.ID, func(t *task.Task) (string, error) {
			t.Attempts = append(t.Attempts, attempt)
			t.ModeIsDefault = modeIsDefault
			record(t)
			sendComments(t)
			return next.Prompt, t.Become(task.Queued)
		})
	})
	if err != nil {
		return api.Task{}, err
	}
	return s.Ledger.Summarize(t), nil
}
