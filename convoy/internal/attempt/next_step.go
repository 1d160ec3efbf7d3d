package attempt

import (
	"context"

	"drover/convoy/autopilot"
	"drover/convoy/internal/checks"
	"drover/convoy/internal/ledger"
	"drover/convoy/task"
	"drover/store"
)

// nextStep holds what the autopilot must know, besides the task, once a turn is judged.
type nextStep struct {
	autopilot.Facts
	fallback task.Options
}

// findNextStep takes the steps that need no turn, such as running failed checks again, while the
// task still has its slot. It returns the facts for the step after those, and the checks' last word.
func (s *Service) findNextStep(ctx context.Context, t task.Task, verdict task.Verdict, p checks.Proof, transcript *store.Transcript) (*nextStep, checks.Proof) {
	next := &nextStep{}
	next.Task = &t
	next.HoldsConvoy = s.Store.HoldsConvoy(&t)
	if p.Judge(verdict).State == task.NeedsAttention {
		next.Bar = s.Queue.BarOn(&t, task.Spend{Usage: verdict.Usage})
		next.Fallback = s.Tasks.LastTryLogin(t)
	}
	for {
		next.Verdict = p.Judge(verdict)
		next.Checks.Failed = p.Failed
		next.Checks.Repairs = p.Repairs
		switch step := autopilot.Decide(next.Facts); step.Kind {
		case task.StepRunAgain:
			s.Ledger.NoteStep(t.ID, step)
			p = s.Checks.ProveAgain(ctx, t, p, transcript, s.Land.RetryTrial)
			next.Checks.RanAgain = true
			if p.Standing == task.StandingPassed && next.Verdict.Action == task.ActionFixChecks {
				s.Ledger.NoteStep(t.ID, autopilot.Flaky(next.Checks.Failed))
			}
		case task.StepCheckBase:
			s.Ledger.NoteStep(t.ID, step)
			next.Checks.FailedOnBase = s.Land.FailuresOnBase(ctx, t, nil)
			next.Checks.BaseChecked = true
		case task.StepWait:
			prompt, err := s.Tasks.RepeatPrompt(&t, next.Verdict)
			if err != nil {
				next.Bar = "Its request could not be read: " + err.Error() + "."
			}
			next.RepeatPrompt = prompt
			return next, p
		case task.StepFallback:
			options, err := s.Tasks.FallbackOptions(context.WithoutCancel(ctx), t, next.Fallback)
			if err == nil {
				next.fallback = options
				return next, p
			}
			s.Ledger.Warn(t.ID, []string{"The fallback could not take a last try. " + err.Error()})
			next.Fallback = task.Login{}
		default:
			return next, p
		}
	}
}

// take applies the autopilot's decision to a task that has just settled, and
// returns the prompt of the turn that it begins, if any. n may be nil.
func (n *nextStep) take(t *task.Task) (prompt string, err error) {
	if n == nil {
		return "", nil
	}
	facts := n.Facts
	facts.Task = t
	facts.Verdict = *t.Last().Verdict
	if n.fallback.Agent == "" {
		facts.Fallback = task.Login{}
	}
	step := autopilot.Decide(facts)
	if step.Kind == "" {
		return "", nil
	}
	ledger.Log(t.ID).Info("the next step", "step", step.Kind)
	if step.Kind == task.StepFailsOnBase {
		t.Last().Verdict.Detail += " It fails without this task's change too."
	}
	// The prompt is about the task as it is before the step.
	prompt = autopilot.Prompt(facts, step)
	return prompt, autopilot.Take(t, step, n.fallback)
}

// keepsChecksForNextEngine reports a task on autopilot whose checks the engine's exit has cut short.
func keepsChecksForNextEngine(t *task.Task) bool {
	verdict := t.Last().Verdict
	return t.Autopilot.On() && verdict.Reason == task.Interrupted && verdict.AwaitsChecks() && t.Last().MayRestart()
}

// autopilotOwesStep tells a run of the checks that the autopilot must follow up from one
// that the user asked for, who may be editing the files.
func autopilotOwesStep(t task.Task) bool {
	if !t.Autopilot.On() || !t.Last().Verdict.TurnValid() {
		return false
	}
	justSwitchedOn := t.Autopilot.Since.After(t.Last().Ended) && len(t.StepsSinceUser()) == 0
	return justSwitchedOn || t.Last().Verdict.Reason == task.Interrupted
}
