package autopilot

import (
	"drover/convoy/gate"
	"drover/convoy/task"
)

// BeginsTurn reports whether a step gives an agent a further turn at once.
func BeginsTurn(step task.AutopilotStep) bool {
	return step.Kind.Repairs() || step.Kind == task.StepGoOn
}

// Take records a step on a settled task, and queues the turn that it begins, if any.
// fallback holds the options of a last try.
func Take(t *task.Task, step task.AutopilotStep, fallback task.Options) error {
	if step.Kind == "" {
		return nil
	}
	t.NoteStep(step)
	if step.Kind == task.StepWait {
		return wait(t)
	}
	if !BeginsTurn(step) {
		return nil
	}
	var cause task.Cause
	if t.Autopilot.On() {
		cause = task.CauseAutopilot
	}
	retries := t.Last().CheckRetry
	if err := t.Again(cause); err != nil {
		return err
	}
	switch step.Kind {
	case task.StepFixChecks:
		t.Last().CheckRetry = retries + 1
	case task.StepGoOn:
		// A turn that was cut short earns no further repair.
		t.Last().CheckRetry = retries
	case task.StepFallback:
		t.Reassign(fallback)
	}
	return nil
}

// Flaky is the step that reports checks which failed, and then passed on the same files.
func Flaky(failed []task.Check) task.AutopilotStep {
	return step(task.StepFlaky, "%s failed once, and passed when it ran again on the same files.", failed[0].Name())
}

// Prompt returns the prompt of the turn that a step begins, or "".
func Prompt(f Facts, step task.AutopilotStep) string {
	switch {
	case step.Kind == task.StepWait && f.Verdict.PauseRule() != task.HoldSignIn:
		return f.RepeatPrompt
	case !BeginsTurn(step):
		return ""
	case step.Kind == task.StepResolve || len(step.Files) > 0:
		return gate.ResolvePrompt(step.Files, nil)
	case f.Rehearsal != nil && f.Rehearsal.Failure != nil:
		failure := *f.Rehearsal.Failure
		failure.Checks = f.Checks.Own()
		failed := *f.Task
		failed.Proof.Failure = &failure
		return gate.FixPrompt(failed)
	case len(f.Checks.Own()) > 0:
		return task.FixPrompt(f.Checks.Own())
	}
	return "The last turn did not finish. See what is already done, and finish the request."
}
