package subtasks

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"drover/convoy/api"
	"drover/convoy/internal/roster"
	"drover/convoy/task"
)

// EditPlan replaces the text of a held plan.
func (s *Service) EditPlan(ctx context.Context, ref task.Ref, text string) (api.Task, error) {
	text, err := task.CleanPlan(text)
	if err != nil {
		return api.Task{}, err
	}
	t, release, err := s.Ledger.ClaimSettled(ctx, ref, task.OpEditPlan)
	if err != nil {
		return api.Task{}, err
	}
	defer release()
	t, err = s.Ledger.Update(t.ID, func(t *task.Task) error {
		t.Proposal.Edited = t.Proposal.Edited || text != t.Proposal.Text
		t.Proposal.Text = text
		return nil
	})
	if err != nil {
		return api.Task{}, err
	}
	return s.Ledger.Summarize(t), nil
}

// ApprovePlan queues a held plan's work: as the task's next turn, or as a
// subtask for each step and then a turn that combines them.
func (s *Service) ApprovePlan(ctx context.Context, ref task.Ref, a api.Approval) (api.Task, error) {
	if a.Parallel && !a.Split {
		return api.Task{}, task.Refuse(task.CodeInvalid, "Only several tasks can run in parallel; split the plan too.")
	}
	t, release, err := s.Ledger.ClaimSettled(ctx, ref, task.OpApprovePlan)
	if err != nil {
		return api.Task{}, err
	}
	defer release()
	plan, err := task.CleanPlan(cmp.Or(a.Plan, t.Proposal.Text))
	if err != nil {
		return api.Task{}, err
	}
	options := t.Last().Options
	options.Mode = cmp.Or(roster.SpellMode(a.Mode), options.Mode)
	if options, err = s.Roster.CheckOptions(options); err != nil {
		return api.Task{}, err
	}
	if err := cmp.Or(s.Queue.WithinBudget(&t), s.Roster.Preflight(ctx, options)); err != nil {
		return api.Task{}, err
	}
	var orders []api.NewTask
	cause := task.Cause("")
	prompt := "The plan is approved, and planning is over. Carry it out as it stands here, since it may have been edited:\n\n" + plan
	if a.Split {
		if orders, err = s.stepOrders(t, options, plan, a.Parallel); err != nil {
			return api.Task{}, err
		}
		cause = task.CauseSubtasks
		prompt = "The plan below was approved, and each step was given to a subtask. " + tellingPrompt + "\n\n" + plan
	}
	t, err = s.startSubtasks(ctx, t, orders, !a.Parallel, func(t *task.Task) (string, error) {
		t.Planning = false
		t.Proposal = nil
		t.ModeIsDefault = t.ModeIsDefault && a.Mode == ""
		err := t.Again(cause)
		t.Last().Options = options
		return prompt, err
	})
	if err != nil {
		return api.Task{}, err
	}
	return s.Ledger.Summarize(t), nil
}

// stepOrders asks for a subtask for each step of a plan, with the files of the first request.
func (s *Service) stepOrders(t task.Task, options task.Options, plan string, parallel bool) (orders []api.NewTask, err error) {
	steps := task.PlanSteps(plan)
	if problem := task.SplitProblem(len(steps)); problem != "" {
		return nil, task.Refuse(task.CodeInvalid, "%s", problem)
	}
	request, err := s.Store.Prompt(t.ID, 1)
	var files []string
	for _, a := range t.Attempts[0].Attachments {
		files = append(files, filepath.Join(s.Tasks.AttachmentFolder(t.ID), a.Name))
	}
	for i := range steps {
		orders = append(orders, api.NewTask{Options: options, Prompt: stepPrompt(request, plan, steps, i, parallel), Attach: files})
	}
	return orders, err
}

// stepPrompt is what the subtask for one step of an approved plan is asked.
func stepPrompt(request, plan string, steps []string, i int, parallel bool) string {
	others := "The steps before it are done, and other tasks do the rest."
	if parallel || i == 0 {
		others = "Other tasks do the rest."
	}
	return fmt.Sprintf("%s\n\nThat is step %d of the approved plan below. Do only that step. %s\n\n# The request\n%s\n\n# The whole plan\n%s",
		steps[i], i+1, others, task.Clip(request, task.MaxPrompt/2), plan)
}
