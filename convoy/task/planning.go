package task

import (
	"fmt"
	"regexp"
	"strings"
)

// A task whose plan is held needs attention, for this reason and with this action.
const (
	PlanHeld         Reason = "plan"
	ActionReviewPlan Action = "review_plan"
)

// MaxPlan bounds a plan that is proposed, edited or approved.
const MaxPlan = 64 << 10

// Proposal is an agent's plan, as the user may have edited it.
type Proposal struct {
	Text string `json:"text"`
	// Attempt is the one that proposed it.
	Attempt int  `json:"attempt"`
	Edited  bool `json:"edited,omitempty"`
}

// HeldPlan returns the plan that waits for the user, or nil.
func (t *Task) HeldPlan() *Proposal {
	if v := t.Last().Verdict; t.State.Settled() && v != nil && v.Action == ActionReviewPlan {
		return t.Proposal
	}
	return nil
}

// NoPlan refuses a step that needs a held plan.
func NoPlan(id ID) error {
	return Refuse(CodeWrongState, "Task %s has no plan waiting; `drover show %[1]s` says where it stands.", id)
}

// PlanningIn says what keeps a turn that plans in a mode from writing.
func PlanningIn(mode Mode) string {
	if mode == ModeHybrid || mode == ModeMCPOnly {
		return "The mode " + string(mode) + " keeps the agent from writing while it plans."
	}
	return "The agent is told not to write while it plans, but its mode (" + string(mode) + ") does not stop it."
}

// CleanPlan returns a plan as it is stored, or refuses it.
func CleanPlan(text string) (string, error) {
	text = strings.TrimSpace(CleanText(text))
	switch {
	case text == "":
		return "", Refuse(CodeInvalid, "The plan is empty; say what is to be done.")
	case len(text) > MaxPlan:
		return "", Refuse(CodeInvalid, "The plan is larger than %d KiB; shorten it.", MaxPlan>>10)
	}
	return text, CheckPrompt(text)
}

var (
	// stepMarks are tried in order: the first that divides a plan gives its steps.
	stepMarks = []*regexp.Regexp{regexp.MustCompile(`^##\s+`), regexp.MustCompile(`^###\s+`), regexp.MustCompile(`^#\s+`), regexp.MustCompile(`^\d+[.)]\s+`)}
	fenceMark = regexp.MustCompile("^\\s*(```+|~~~+)")
)

// PlanSteps divides a plan at its Markdown headings or else at its numbered
// items. What stands before the first is no step. A plan that does not divide has none.
func PlanSteps(plan string) []string {
	for _, mark := range stepMarks {
		var steps []string
		var step strings.Builder
		begun := false
		fence := ""
		for line := range strings.Lines(plan) {
			if found := fenceMark.FindStringSubmatch(line); found != nil && fence == "" {
				fence = found[1]
			} else if found != nil && strings.HasPrefix(found[1], fence) {
				fence = ""
			} else if fence == "" && mark.MatchString(line) && strings.TrimSpace(mark.ReplaceAllString(line, "")) != "" {
				if begun {
					steps = append(steps, strings.TrimSpace(step.String()))
				}
				step.Reset()
				begun = true
				line = mark.ReplaceAllString(line, "")
			}
			step.WriteString(line)
		}
		if steps != nil {
			return append(steps, strings.TrimSpace(step.String()))
		}
	}
	return nil
}

// SplitProblem says why a plan with this many steps cannot become as many tasks, or "".
func SplitProblem(steps int) string {
	switch {
	case steps < 2:
		return "The plan has no steps to divide; start each with a line such as “## Add the route”."
	case steps > MaxSubtasks:
		return fmt.Sprintf("The plan has %d steps, and can become at most %d tasks; join some.", steps, MaxSubtasks)
	}
	return ""
}
