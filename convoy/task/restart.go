package task

// maxRestarts keeps work that itself brings the engine down from doing so at every start.
const maxRestarts = 3

// MayRestart reports whether a new engine may repeat what the attempt was doing when its engine went.
func (a *Attempt) MayRestart() bool { return a.Restarts < maxRestarts }

// Restart drops the results of checks that were cut short. In any other state it queues
// the last attempt again, which is only for one whose prompt was never sent.
func (t *Task) Restart() {
	last := t.Last()
	last.Restarts++
	if t.State == Checking {
		last.Checks = nil
		return
	}
	for i := range t.Subtasks {
		// That news was in the prompt.
		if s := &t.Subtasks[i]; s.ToldIn == last.Number {
			s.Told = Ending{}
		}
	}
	t.State = Queued
}
