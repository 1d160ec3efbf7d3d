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
	if !rehearsal.TakesPart(&t) {
		return t, false, nil
	}
	lines, err := s.Lines(ctx)
	at := slices.IndexFunc(lines, func(line rehearsal.Line) bool { return line.Task.ID == t.ID && line.Repair != nil })
	if err != nil || at < 0 {
		return t, false, err
	}
	job := *lines[at].Repair
	r := job.Task.Rehearsal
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
		t.FittedTo = task.IDs(job.After)
		return prompt + sides.String(), nil
	})
	return t, err == nil, err
}
