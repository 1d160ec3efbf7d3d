// Package autopilot decides what Drover does next for a task that nobody is
// watching. It is given the facts, and reads and changes nothing itself.
package autopilot

import (
	"fmt"
	"slices"

	"drover/convoy/task"
)

// Limits on the steps between two turns that the user asked for.
const (
	// mostResolutions is high because each move of the target can bring a new conflict.
	mostResolutions = 5
	mostGoOns       = 2
)

// Facts are all that a decision depends on.
type Facts struct {
	Task *task.Task
	// HoldsConvoy says that the task is a canary whose convoy still waits for it.
	HoldsConvoy bool
	// Verdict is that of the task's last turn, with what its checks made of it.
	Verdict task.Verdict
	// Rehearsal is set if the question is about the rehearsal, and not about the turn.
	Rehearsal *task.Rehearsal
	Checks    Checks
	// Bar is why no further turn may start, such as a budget that is spent, or "".
	Bar string
	// Fallback is who may take a last try, or the zero Login.
	Fallback task.Login
	// RepeatPrompt takes up the request that the provider interrupted. Only [Prompt] reads it.
	RepeatPrompt string
}

// Checks is what is known of checks that have failed.
type Checks struct {
	Failed []task.Check
	// Repairs is how often they may go back to the agent.
	Repairs int
	// RanAgain says that they have failed twice on the same files.
	RanAgain bool
	// BaseChecked says that they have also run without the task's change. FailedOnBase are those that failed there.
	BaseChecked  bool
	FailedOnBase []task.Check
}

// Own returns the failed checks that pass without the task's change.
func (c Checks) Own() []task.Check {
	return slices.DeleteFunc(slices.Clone(c.Failed), func(failed task.Check) bool {
		return slices.ContainsFunc(c.FailedOnBase, func(onBase task.Check) bool {
			return onBase.Command == failed.Command && onBase.Workspace == failed.Workspace
		})
	})
}

// Decide returns the next step. Its Kind is "" if there is nothing to do.
func Decide(f Facts) task.AutopilotStep {
	switch {
	case !f.Task.Autopilot.On():
		return f.withoutAutopilot()
	case f.Rehearsal != nil:
		return f.afterRehearsal()
	case f.HoldsConvoy && f.Task.State == task.Ready:
		return f.afterCanary()
	}
	return f.afterTurn()
}

// withoutAutopilot only sends failed checks back, and only if a setting asks for that.
func (f Facts) withoutAutopilot() task.AutopilotStep {
	wanted := f.Verdict.Action == task.ActionFixChecks && f.Task.Last().CheckRetry < f.Checks.Repairs
	if wanted && f.barred() == "" {
		return step(task.StepFixChecks, "%s", f.Verdict.Detail)
	}
	return task.AutopilotStep{}
}

func (f Facts) afterTurn() task.AutopilotStep {
	v := f.Verdict
	if v.State != task.NeedsAttention || !f.Task.Parked.IsZero() {
		return task.AutopilotStep{}
	}
	if v.PauseRule() != "" {
		return f.waitOrGiveUp()
	}
	switch v.Reason {
	case task.CheckFailed:
		return f.afterOwnChecks()
	case task.Conflict:
		return f.resolveOrGiveUp(v.Detail, f.Task.ConflictedFiles())
	case task.Interrupted, task.Timeout:
		if v.AwaitsChecks() {
			return handOver(v.Detail)
		}
		if f.count(task.StepGoOn) < mostGoOns {
			return f.turn(task.StepGoOn, v.Detail, "The agent was asked to go on.")
		}
		return f.lastTry(v.Detail)
	case task.AgentError, task.Protocol, task.EmptyResult, task.ExitStatus, task.OutputLimit, task.Unavailable:
		return f.lastTry(v.Detail)
	}
	return handOver(v.Detail)
}

func (f Facts) afterOwnChecks() task.AutopilotStep {
	if f.Verdict.Action == task.ActionRunChecks && !f.Checks.RanAgain {
		return step(task.StepRunAgain, "A check changed files, so the checks ran again on those.")
	}
	if f.Verdict.Action != task.ActionFixChecks {
		return handOver(f.Verdict.Detail)
	}
	return f.afterChecks(task.StepFixChecks, "", f.Task.Last().CheckRetry)
}

func (f Facts) afterRehearsal() task.AutopilotStep {
	r := f.Rehearsal
	switch r.Outcome {
	case task.RehearsalConflict:
		problem := "In the rehearsal, the work conflicted in " + task.Names(r.Refusal.Files, 3) + "."
		return f.resolveOrGiveUp(problem, r.Refusal.Files)
	case task.RehearsalFailed:
		return f.afterChecks(task.StepFixTogether, "In the rehearsal, ", f.count(task.StepFixTogether))
	case task.RehearsalRefused:
		return handOver(r.Refusal.Message)
	}
	return task.AutopilotStep{}
}

// afterChecks spends a turn only on a failure that is steady, and that the task's change has caused.
func (f Facts) afterChecks(repair task.StepKind, where string, repaired int) task.AutopilotStep {
	failed := f.Checks.Failed[0]
	if !f.Checks.RanAgain {
		return step(task.StepRunAgain, "%s%s %s, so the checks ran once more.", where, failed.Name(), failed.Ending())
	}
	if !f.Checks.BaseChecked {
		return step(task.StepCheckBase, "%s failed again, so the checks ran without this task's change.", failed.Name())
	}
	own := f.Checks.Own()
	if len(own) == 0 {
		return step(task.StepFailsOnBase, "%s fails without this task's change too, so the agent was not asked to fix it.", failed.Name())
	}
	problem := where + own[0].Summary()
	if repaired < f.Checks.Repairs && f.count(task.StepFallback) == 0 {
		return f.turn(repair, problem, "The agent was asked to fix that.")
	}
	if repaired > 0 {
		problem = "After " + task.Count(repaired, "repair") + ", " + own[0].Summary()
	}
	return f.lastTry(problem)
}

func (f Facts) resolveOrGiveUp(problem string, files []string) task.AutopilotStep {
	next := f.turn(task.StepResolve, problem, "The agent was asked to resolve that.")
	if f.count(task.StepResolve) >= mostResolutions || f.Rehearsal == nil && f.leftMarkersBefore() {
		next = f.lastTry(problem)
	}
	next.Files = files
	return next
}

// leftMarkersBefore reports whether the turn before the last one left conflict markers too.
func (f Facts) leftMarkersBefore() bool {
	attempts := f.Task.Attempts
	if len(attempts) < 2 || f.Task.Last().Cause != task.CauseAutopilot {
		return false
	}
	before := attempts[len(attempts)-2].Verdict
	return before != nil && before.Reason == task.Conflict
}

func (f Facts) lastTry(problem string) task.AutopilotStep {
	if f.Fallback == (task.Login{}) || f.count(task.StepFallback) > 0 {
		return handOver(problem)
	}
	return f.turn(task.StepFallback, problem, "The fallback, "+f.Fallback.String()+", was given a last try.")
}

// turn returns a step that begins a turn, if one may begin.
func (f Facts) turn(kind task.StepKind, problem, remedy string) task.AutopilotStep {
	if bar := f.barred(); bar != "" {
		return handOver(problem + " " + bar)
	}
	return step(kind, "%s %s", problem, remedy)
}

func (f Facts) barred() string {
	if len(task.OpenHarms(f.Task.Harms)) > 0 {
		return "The agent changed your checkout, so it got no further turn."
	}
	return f.Bar
}

func (f Facts) count(kind task.StepKind) (n int) {
	for _, taken := range f.Task.StepsSinceUser() {
		if taken.Kind == kind {
			n++
		}
	}
	return n
}

func handOver(why string) task.AutopilotStep { return step(task.StepHandOver, "%s", why) }

func step(kind task.StepKind, format string, args ...any) task.AutopilotStep {
	return task.AutopilotStep{Kind: kind, Why: fmt.Sprintf(format, args...)}
}
