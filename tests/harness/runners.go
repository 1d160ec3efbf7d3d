package harness

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/require"
)

// Runners returns the process ids of the world's live runners.
func (w *World) Runners() (pids []int) {
	files, _ := filepath.Glob(filepath.Join(w.Data.Runners(), "*", "endpoint.json"))
	for _, file := range files {
		var endpoint struct{ PID int }
		data, _ := os.ReadFile(file)
		if isLocked(filepath.Join(filepath.Dir(file), "lock")) && json.Unmarshal(data, &endpoint) == nil {
			pids = append(pids, endpoint.PID)
		}
	}
	return pids
}

// isLocked reports whether an engine or a runner holds its lock file.
func isLocked(file string) bool {
	lock := flock.New(file, flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return !free && err == nil
}

// KillRunners kills the processes that hold the world's agents.
func (w *World) KillRunners() {
	w.T.Helper()
	for _, pid := range w.Runners() {
		if runner, err := os.FindProcess(pid); err == nil {
			_ = runner.Kill()
		}
	}
}

// AwaitNoRunner returns once every runner has gone. It polls, since no engine may be there to say so.
func (w *World) AwaitNoRunner() {
	w.T.Helper()
	for w.Runners() != nil {
		require.NoError(w.T, w.Ctx.Err(), "a runner never exited")
		time.Sleep(5 * time.Millisecond)
	}
}

// CrashAll kills an engine from [World.Serve] and the runners, which interrupts every turn.
func (w *World) CrashAll(engine *exec.Cmd) {
	w.T.Helper()
	w.Crash(engine)
	w.KillRunners()
	w.AwaitNoRunner()
}
