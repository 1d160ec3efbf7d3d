package autopilot

import (
	"slices"
	"time"

	"drover/convoy/task"
)

// MostWaits is how often in a row a task waits for its provider before it is left to the user.
const MostWaits = 20

// waitOrGiveUp follows a turn that met a usage limit, an outage or a failed sign-in.
// The queue's pause of the login decides how long the wait is.
func (f Facts) waitOrGiveUp() task.AutopilotStep {
	problem := f.Verdict.Detail
	if waited := f.waitsInARow(); waited >= MostWaits {
		return handOver(problem + " Drover had already waited and tried again " + task.Count(waited, "time") + ".")
	}
	if f.Verdict.PauseRule() == task.HoldSignIn {
		return f.turn(task.StepWait, problem, "The task goes on once you have signed in again.")
	}
	return f.turn(task.StepWait, problem, "Drover waits, and then sends the request again.")
}

// waitsInARow counts the newest turns that only took up an interrupted request.
func (f Facts) waitsInARow() (n int) {
	for _, a := range slices.Backward(f.Task.Attempts) {
		if !a.Repeats {
			break
		}
		n++
	}
	return n
}

// wait queues the interrupted request again at once, so that the task never shows as failed.
// After a failed sign-in it needs the user, and is parked instead.
func wait(t *task.Task) error {
	if t.Last().Verdict.PauseRule() == task.HoldSignIn {
		t.Parked = time.Now().UTC()
		return nil
	}
	return Repeat(t, task.CauseAutopilot)
}

// Interrupted returns the attempt whose request the task's last one was working on.
func Interrupted(t *task.Task) *task.Attempt {
	asked := t.Last()
	for asked.Repeats {
		asked = &t.Attempts[asked.Number-2]
	}
	return asked
}

// Repeat queues a turn of a settled task that takes up its interrupted request.
func Repeat(t *task.Task, cause task.Cause) error {
	asked := *Interrupted(t)
	err := t.Again(cause)
	t.Last().Attachments = asked.Attachments
	t.Last().CheckRetry = asked.CheckRetry
	t.Last().Repeats = true
	return err
}
