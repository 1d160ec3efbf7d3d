package rehearsals

import (
	"context"
	"slices"

	"drover/convoy/gate"
	"drover/convoy/internal/ledger"
	"drover/convoy/rehearsal"
	"drover/convoy/task"
)

// SendBack gives a claimed task one more repair, at the user's request, of a conflict or a failure that the
// autopilot has left to them. It reports false for any other task, which an update from its target serves.
func (s *Service) SendBack(ctx context.Context, t task.Task) (_ task.Task, sent bool, err error) {
	r := t.Rehearsal
	if !rehearsal.TakesPart(&t) || r == nil || r.Outcome != task.RehearsalConflict && r.Outcome != task.RehearsalFailed {
		return t, false, nil
	}
	job, stopped, err := s.jobAtEnd(ctx, t)
	if err != nil || !stopped {
		return t, false, err
	}
	if err := s.Queue.WithinBudget(&t); err != nil {
		return t, false, err
	}
	var prompt string
	if r.Outcome == task.RehearsalConflict {
		job.Step = task.AutopilotStep{Kind: task.StepResolve, Files: r.Refusal.Files, Why: "You sent the conflict from the rehearsal back to the agent."}
		prompt = gate.ResolvePrompt(r.Refusal.Files, nil)
	} else {
		job.Step = task.AutopilotStep{Kind: task.StepFixTogether, Why: "You sent the checks that failed in the rehearsal back to the agent."}
		prompt = task.FixPrompt(r.Failure.Failed())
	}
	sides, others, err := s.sidesOf(ctx, job)
	if err != nil {
		return t, false, err
	}
	job.Step.Others = others
	ledger.Log(t.ID).Info("the user asks for a repair", "step", job.Step.Kind)
	t, err = s.Ledger.NextTurn(t.ID, func(t *task.Task) (string, error) {
		t.NoteStep(job.Step)
		if err := t.Again(""); err != nil {
			return "", err
		}
		t.Last().Repair = true
		t.Last().TakesIn = job.Onto
		t.FittedTo = idsOf(job.After)
		return prompt + sides.String(), nil
	})
	return t, err == nil, err
}

// jobAtEnd places a task after all that have passed. stopped says that its last outcome still holds, and waits for the user.
func (s *Service) jobAtEnd(ctx context.Context, t task.Task) (job rehearsal.Job, stopped bool, err error) {
	plan, facts, err := s.plan(ctx)
	if err != nil {
		return job, false, err
	}
	job = rehearsal.Job{Task: t, Known: facts.Known[t.ID]}
	var targets []rehearsal.Target
	for _, w := range t.Workspaces {
		targets = append(targets, rehearsal.TargetOf(w))
		job.Onto = append(job.Onto, facts.Tips[rehearsal.TargetOf(w)].Commit)
	}
	for _, line := range plan.Lines {
		if line.Task.ID == t.ID {
			stopped = line.Standing == rehearsal.NeedsUser && job.Premise == t.Rehearsal.Premise
		}
		shares := false
		for i, w := range line.Task.Workspaces {
			if at := slices.Index(targets, rehearsal.TargetOf(w)); at >= 0 && line.Standing == rehearsal.Passed {
				job.Onto[at] = line.Task.Rehearsal.Commits[i]
				shares = true
			}
		}
		if shares {
			job.After = append(job.After, line.Task)
		}
	}
	return job, stopped && !slices.Contains(job.Onto, ""), nil
}
