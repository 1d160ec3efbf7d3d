package autopilot

import "drover/convoy/task"

// afterCanary lets the rest of a convoy start only on work that is proven.
func (f Facts) afterCanary() task.AutopilotStep {
	const waits = " The rest of its convoy waits for your approval."
	switch t := f.Task; {
	case t.CheckStanding() == task.StandingNone:
		return handOver("The canary has no checks, so it proves nothing." + waits)
	case t.CheckStanding() != task.StandingPassed:
		// Its checks are yet to run, as after a turn that waits for subtasks.
		return task.AutopilotStep{}
	case len(t.Held()) > 0:
		return handOver("The canary may have weakened its checks." + waits)
	case len(task.OpenHarms(t.Harms)) > 0:
		return handOver("The canary's agent changed your checkout." + waits)
	}
	return step(task.StepRelease, "The canary passed its checks, so the rest of its convoy was started.")
}
