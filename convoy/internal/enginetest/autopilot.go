package enginetest

import (
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/rehearsal"
	"drover/convoy/task"
)

// OnAutopilot puts the task on autopilot.
func OnAutopilot(r *api.NewTask) { r.Autopilot = new(true) }

// Steps returns the kinds of a task's autopilot steps, oldest first.
func (f *Fixture) Steps(ref task.Ref) (kinds []task.StepKind) {
	f.T.Helper()
	for _, step := range f.Show(ref).Autopilot.Steps {
		kinds = append(kinds, step.Kind)
	}
	return kinds
}

// Rehearsed waits until the rehearsal has nothing to do, and returns its lines.
func (f *Fixture) Rehearsed() []rehearsal.Line {
	f.T.Helper()
	news, unsubscribe := f.Ledger.Feed.Subscribe()
	defer unsubscribe()
	for f.Rehearsals.Busy() {
		require.NoError(f.T, f.Ledger.Feed.NextStored(f.Ctx, news), "the rehearsal never ended")
	}
	lines, err := f.Rehearsals.Lines(f.Ctx)
	require.NoError(f.T, err)
	return lines
}
