package harness

import (
	"os/exec"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
)

// Refused checks for exit status 2, one line that names the cause, and nothing on stdout.
func (w *World) Refused(result Result, cause string) {
	w.T.Helper()
	assert.Equal(w.T, 2, result.Code, result.Stderr)
	assert.Contains(w.T, result.Stderr, cause)
	assert.Equal(w.T, 1, strings.Count(result.Stderr, "\n"), result.Stderr)
	assert.Empty(w.T, result.Stdout)
}

// Refuses runs a drover command that has to be [World.Refused].
func (w *World) Refuses(cause string, args ...string) {
	w.T.Helper()
	w.Refused(w.Drover(args...), cause)
}

// Settled waits for a task, and requires its verdict.
func (w *World) Settled(id task.ID, state task.State, reason task.Reason) api.Task {
	w.T.Helper()
	t := w.Wait(id)
	require.Equal(w.T, []string{string(state), string(reason)}, []string{string(t.State), string(t.Reason)}, t.Detail)
	return t
}

// Crash kills an engine from [World.Serve], and returns once it is gone. Its agents go on.
func (w *World) Crash(engine *exec.Cmd) {
	w.T.Helper()
	require.NoError(w.T, engine.Process.Kill())
	_ = engine.Wait()
}
