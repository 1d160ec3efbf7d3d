package subtasks

import (
	"context"
	"slices"
	"strings"

	"drover/convoy/bridge"
	"drover/convoy/internal/ledger"
	"drover/convoy/task"
)

const planFormat = "Write the plan in Markdown, in under 5,000 characters: a short overview, then a `## ` heading for each step, and for nothing else. " +
	"The user may give each step to a task of its own, so have at most 8."

// BeginPlanning returns the options of the last attempt's turn, and what to add to its prompt.
func (s *Service) BeginPlanning(t task.Task) (_ task.Options, note string, err error) {
	options := t.Last().Options
	if !t.Planning {
		return options, "", nil
	}
	// A plan is prose, whatever the result is to be.
	options.Schema = ""
	reading := options
	reading.Mode = task.ModeHybrid
	if _, err := s.Roster.CheckOptions(reading); err == nil && slices.Contains(options.Mode.Bequest(task.SameCLI), reading.Mode) {
		options = reading
	}
	note = "\n\nPlan first: do not carry this out yet. Read what you need, and change no file. Your final answer must be the whole plan, which the user will edit and approve. " + planFormat
	if p := t.Proposal; p != nil && (p.Edited || t.Last().Resume == "") {
		note += "\n\nRevise this plan, which holds the user's edits:\n\n" + p.Text
	}
	_, err = s.Ledger.Update(t.ID, func(t *task.Task) error {
		t.Last().PlanMode = options.Mode
		return nil
	})
	return options, note, err
}

// HoldPlan keeps a turn that planned from being ready. It returns the verdict, and the plan to hold, if any.
func HoldPlan(t task.Task, v task.Verdict, unchanged bool) (task.Verdict, *task.Proposal) {
	last := t.Last()
	plan := t.Proposal
	if plan == nil || plan.Attempt != last.Number {
		plan = &task.Proposal{Text: strings.TrimSpace(task.Clip(v.Result, ledger.MaxResult)), Attempt: last.Number}
	}
	const advice = "Edit and approve the plan, or reply to send it back."
	switch refused := v.Reason == task.PermissionDenied; {
	case !t.Planning:
		return v, nil
	case v.State == task.Ready:
		detail := "The agent has a plan, and changed no file."
		if !unchanged && last.PlanMode != "" {
			detail = "The agent has a plan, but changed files although it was told not to. Look at its changes, and rewind them if they are unwanted."
		} else if !unchanged {
			detail = "The agent has a plan, and has changed files already."
		}
		return v.Overruled(task.Verdict{State: task.NeedsAttention, Reason: task.PlanHeld, Detail: detail, Advice: advice, Action: task.ActionReviewPlan}), plan
	case refused && plan.Text != "":
		v.Advice = "Its answer is held as the plan all the same. " + advice
		v.Action = task.ActionReviewPlan
		return v, plan
	case refused && v.Action == task.ActionAllowEdits:
		v.Advice = "It was only to plan. Continue to ask for the plan again."
		v.Action = task.ActionContinue
	}
	return v, nil
}

func (s *Service) PlanningTools(t task.Task) []bridge.Tool {
	if t.Parent != "" || t.Schedule != "" {
		// A parent waits for the work, and a schedule is meant to run with nobody there.
		return nil
	}
	return []bridge.Tool{bridge.NewTool("propose_plan",
		"Propose a plan for an open-ended request, instead of starting on it. It is held for the user to edit and approve: change no file, and end your turn. "+planFormat, s.proposePlan)}
}

type proposedPlan struct {
	Plan string `json:"plan" jsonschema:"the whole plan, in Markdown"`
}

type nextStep struct {
	Next string `json:"next"`
}

func (s *Service) proposePlan(_ context.Context, caller bridge.Caller, in proposedPlan) (nextStep, error) {
	text, err := task.CleanPlan(in.Plan)
	if err != nil {
		return nextStep{}, err
	}
	_, err = s.Ledger.Update(caller.Task, func(t *task.Task) error {
		t.Planning = true
		t.Proposal = &task.Proposal{Text: text, Attempt: caller.Attempt}
		return nil
	})
	if live := s.Turns.Live(caller.Task); live != nil && err == nil {
		live.Show(task.Event{Kind: task.EventText, Text: text})
	}
	return nextStep{"The plan is held for the user. Change no file, and end your turn with a short message; you will be sent their answer."}, err
}
