package task

import (
	"slices"
	"time"
)

// CauseAutopilot marks a turn that the autopilot began.
const CauseAutopilot Cause = "autopilot"

// DefaultRepairs is how often failed checks go back to the agent of a task on autopilot, unless a setting says otherwise.
const DefaultRepairs = 2

// Autopilot is what a task keeps while Drover sees it through with nobody there.
type Autopilot struct {
	// Off says that the user has switched it off. Its steps are still shown.
	Off bool `json:"off,omitempty"`
	// Since is when it was last switched on.
	Since time.Time `json:"since"`
	// Steps are what it has done and found, oldest first.
	Steps []AutopilotStep `json:"steps,omitempty"`
}

// On reports whether the autopilot is in charge. a may be nil.
func (a *Autopilot) On() bool { return a != nil && !a.Off }

// StepKind names something that the autopilot does or finds.
type StepKind string

// The kinds of step.
const (
	// StepWait waits for a provider or a sign-in, and then sends the same request again.
	StepWait StepKind = "wait"
	// StepRunAgain runs failed checks a second time, and StepFlaky records that they then passed.
	StepRunAgain StepKind = "run_again"
	StepFlaky    StepKind = "flaky"
	// StepCheckBase runs the checks without the task's change, and StepFailsOnBase records that they fail there too.
	StepCheckBase   StepKind = "check_base"
	StepFailsOnBase StepKind = "fails_on_base"
	// StepFixChecks sends the agent the checks that failed on its own work.
	StepFixChecks StepKind = "fix_checks"
	// StepResolve sends the agent a conflict from the rehearsal, and StepFixTogether the checks that failed there.
	StepResolve     StepKind = "resolve"
	StepFixTogether StepKind = "fix_together"
	// StepGoOn continues a turn that was cut short.
	StepGoOn StepKind = "go_on"
	// StepFallback gives another agent a last try.
	StepFallback StepKind = "fallback"
	// StepRelease lets the rest of a canary's convoy start.
	StepRelease StepKind = "release"
	// StepHandOver leaves the task to the user.
	StepHandOver StepKind = "hand_over"
)

// Repairs reports whether a step of this kind gives an agent a turn to put something right.
func (k StepKind) Repairs() bool {
	return slices.Contains([]StepKind{StepFixChecks, StepResolve, StepFixTogether, StepFallback}, k)
}

// AutopilotStep is one thing that the autopilot did or found.
type AutopilotStep struct {
	Kind StepKind `json:"kind"`
	// Why says what was done and why, in whole sentences.
	Why string `json:"why"`
	// Attempt is the one that the step followed. A turn that the step began is the next.
	Attempt int       `json:"attempt"`
	At      time.Time `json:"at"`
	// Files are those that conflicted, and Others the tasks on the other side.
	Files  []string `json:"files,omitempty"`
	Others []ID     `json:"others,omitempty"`
}

// mostSteps bounds what a task keeps. The limits on each kind are far below it.
const mostSteps = 200

// NoteStep records a step after the last attempt. It does nothing to a task that is not on autopilot.
func (t *Task) NoteStep(step AutopilotStep) {
	if !t.Autopilot.On() {
		return
	}
	step.Attempt = t.Last().Number
	step.At = time.Now().UTC()
	steps := t.Autopilot.Steps
	t.Autopilot.Steps = append(steps[max(0, len(steps)-mostSteps+1):], step)
}

// SetAutopilot switches the autopilot on or off.
func (t *Task) SetAutopilot(on bool) {
	if on == t.Autopilot.On() {
		return
	}
	if t.Autopilot == nil {
		t.Autopilot = &Autopilot{}
	}
	t.Autopilot.Off = !on
	if on {
		t.Autopilot.Since = time.Now().UTC()
	}
}

// StepsSinceUser returns the steps since the user last gave the task a turn, or switched its autopilot on.
// The autopilot's limits count only these.
func (t *Task) StepsSinceUser() (steps []AutopilotStep) {
	if t.Autopilot == nil {
		return nil
	}
	asked := t.LastAsked().Number
	for _, step := range t.Autopilot.Steps {
		if step.Attempt >= asked && !step.At.Before(t.Autopilot.Since) {
			steps = append(steps, step)
		}
	}
	return steps
}

// LastAsked returns the newest attempt whose prompt the user wrote.
func (t *Task) LastAsked() *Attempt {
	for i := len(t.Attempts) - 1; i > 0; i-- {
		a := &t.Attempts[i]
		byUser := a.Cause == "" || a.Cause == CauseFollowUp
		if byUser && a.CheckRetry == 0 && !a.Repeats {
			return a
		}
	}
	return &t.Attempts[0]
}

// Inclusion is the user's say on whether a task lands with all the others.
type Inclusion string

// The choices. With neither, a task is in if it is proven.
const (
	// Excluded keeps a task out of the rehearsal, and of a merge of all tasks.
	Excluded Inclusion = "excluded"
	// Included takes in a task that has no checks, or chooses it as the winner of its race.
	Included Inclusion = "included"
)
