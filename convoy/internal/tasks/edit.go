package tasks

import (
	"context"
	"time"

	"drover/convoy/api"
	"drover/convoy/internal/roster"
	"drover/convoy/task"
)

// EditTask changes a draft or a queued task, or the budget of any.
func (s *Service) EditTask(ctx context.Context, ref task.Ref, edit api.TaskEdit) (api.Task, error) {
	t, release, err := s.Ledger.Claim(ctx, ref)
	if err != nil {
		return api.Task{}, err
	}
	defer release()
	modeIsDefault := edit.Options != nil && roster.SpellMode(edit.Options.Mode) == ""
	if modeIsDefault {
		if edit.Options, err = s.withDefaultMode(ctx, t, *edit.Options); err != nil {
			return api.Task{}, err
		}
	}
	if err := s.checkEdit(ctx, t, &edit); err != nil {
		return api.Task{}, err
	}
	endEditing, err := s.editing.Take(ctx)
	if err != nil {
		return api.Task{}, err
	}
	defer endEditing()
	if edit.After != nil {
		if err := s.checkAfter(t.ID, edit.After); err != nil {
			return api.Task{}, err
		}
	}
	if t, err = s.storeEdit(t.ID, edit, modeIsDefault); err != nil {
		return api.Task{}, err
	}
	return s.Ledger.Summarize(t), nil
}

// withDefaultMode gives a task's new options the default mode. A default
// that the task already has is decided anew only for another agent or account.
func (s *Service) withDefaultMode(ctx context.Context, t task.Task, o task.Options) (_ *task.Options, err error) {
	o.Mode = t.Last().Mode
	if !t.ModeIsDefault || o.Login() != t.Last().Login() {
		o.Mode, err = s.Roster.DefaultModeIn(ctx, t, o.Login())
	}
	return &o, err
}

func (s *Service) checkEdit(ctx context.Context, t task.Task, edit *api.TaskEdit) (err error) {
	if edit.Prompt != nil {
		err = task.CheckPrompt(*edit.Prompt)
	}
	if err == nil && edit.Budget != nil {
		err = edit.Budget.Check()
	}
	options := t.Last().Options
	if err == nil && edit.Options != nil {
		options, err = s.Roster.CheckOptions(*edit.Options)
		edit.Options = &options
	}
	if err == nil && (options.Login() != t.Last().Login() || edit.Draft != nil && !*edit.Draft) {
		err = s.Roster.Preflight(ctx, options)
	}
	return err
}

func (s *Service) storeEdit(id task.ID, edit api.TaskEdit, modeIsDefault bool) (task.Task, error) {
	waiting, end := s.Queue.BeginEdit(id)
	defer end()
	onlyBudget := edit == api.TaskEdit{Budget: edit.Budget}
	return s.Ledger.NextTurn(id, func(t *task.Task) (string, error) {
		// The queue knows of a start a moment before the record does.
		if !onlyBudget && t.State != task.Draft && !waiting {
			return "", t.LeftQueue()
		}
		if edit.Options != nil {
			t.ModeIsDefault = modeIsDefault
		}
		return applyEdit(t, edit)
	})
}

func applyEdit(t *task.Task, edit api.TaskEdit) (prompt string, err error) {
	if t.Begun() && (edit.After != nil && !edit.After.Equal(t.After) || edit.Draft != nil && *edit.Draft) {
		return "", t.AlreadyRun()
	}
	if edit.Prompt != nil {
		prompt = *edit.Prompt
		if len(t.Attempts) == 1 {
			t.Title = task.TitleOf(prompt)
		}
	}
	if edit.Options != nil {
		t.Reassign(*edit.Options)
	}
	if edit.Budget != nil {
		t.Budget = *edit.Budget
	}
	if edit.After != nil && !edit.After.Equal(t.After) {
		t.After = *edit.After
		t.Floating = true
	}
	switch {
	case edit.Draft == nil || *edit.Draft == (t.State == task.Draft):
	case *edit.Draft:
		t.Floating = true
		err = t.Become(task.Draft)
	default:
		t.Last().Queued = time.Now().UTC()
		err = t.Become(task.Queued)
	}
	return prompt, err
}
