package describe

import (
	"io"
	"time"

	"drover/cmd/internal/cli"
	"drover/convoy/task"
)

// OnOrOff returns a switch's position as a word.
func OnOrOff(on bool) string {
	if on {
		return "on"
	}
	return "off"
}

// PrintAutopilot prints whether the autopilot is on, and each step with its time and reason.
// It prints nothing for a task that has never been on it.
func PrintAutopilot(w io.Writer, a *task.Autopilot) {
	if a == nil {
		return
	}
	cli.Say(w, "\nAutopilot %s", OnOrOff(a.On()))
	for _, step := range a.Steps {
		cli.Say(w, "  %s  after turn %d  %s", step.At.Local().Format(time.DateTime), step.Attempt, step.Why)
	}
}
