package ledger

import "drover/convoy/task"

// NoteStep records a step of the autopilot that begins no turn. A store that cannot
// be written is reported when the outcome of the step is stored.
func (l *Ledger) NoteStep(id task.ID, step task.AutopilotStep) {
	Log(id).Info("the next step", "step", step.Kind)
	_, _ = l.Update(id, func(t *task.Task) error {
		t.NoteStep(step)
		return nil
	})
}
