package closing

import "drover/convoy/task"

const summaryLabel = "Summary:"

const (
	nobodyIsThere = "\n\nNobody is watching this task, and your work is reviewed later. Where the request leaves something open, " +
		"make the sensible choice and go on. Ask only if a wrong guess would do harm or make the work useless."
	form = " End your answer in this form, with the two labels in English:\n" +
		summaryLabel + " what you did, in one or two sentences.\n" +
		"Assumptions: each choice that you made for the user, as a list, or none."
)

// Note returns what follows the prompt of a task on autopilot, or "" for any other.
func Note(t task.Task) string {
	if !t.Autopilot.On() {
		return ""
	}
	// A plan and a result with a schema have a form of their own.
	if t.Planning || t.Last().Schema != "" {
		return nobodyIsThere
	}
	return nobodyIsThere + form
}

// Answer returns the agent's last answer to the user's own request. That of a
// repair counts only if the request had none, as when a fallback did the work.
func Answer(t task.Task) (answer string) {
	answered := false
	for _, a := range t.Attempts {
		if !a.Repeats {
			repair := a.Repair || a.Cause == task.CauseAutopilot || a.CheckRetry > 0
			answered = answered && repair
		}
		valid := a.Verdict != nil && a.Verdict.TurnValid() && a.Verdict.Result != ""
		if valid && !answered {
			answer = a.Verdict.Result
			answered = true
		}
	}
	return answer
}
