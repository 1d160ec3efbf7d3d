package ledger

import (
	"log/slog"

	"drover/convoy/task"
)

// Log returns the engine's log, for a line about a task. No line may hold a prompt or a secret.
func Log(id task.ID) *slog.Logger { return slog.With("task", id) }

// LogOf is Log for a line about a task's turn or one of its second opinions.
func LogOf(key task.Key) *slog.Logger {
	if key.IsOpinion() {
		return Log(key.Task).With("opinion", key.Opinion)
	}
	return Log(key.Task)
}

// LogFailure logs an error of background work, which has no caller to report it to.
func LogFailure(err error) {
	if err != nil {
		slog.Error("background work failed", "error", err)
	}
}

func logState(t task.Task) {
	attempt := t.Last()
	log := Log(t.ID).With("attempt", attempt.Number)
	if v := attempt.Verdict; v != nil && v.Reason != "" && t.State.Settled() {
		log = log.With("reason", v.Reason)
	}
	if t.State == task.Ready || t.State == task.NeedsAttention {
		log = log.With("checks", t.CheckStanding())
	}
	if attempt.Cause != "" && t.State == task.Queued {
		log = log.With("cause", attempt.Cause)
	}
	log.Info(string(t.State))
}

func logOpinion(t task.Task) {
	o := t.LastOpinion()
	if o == nil {
		return
	}
	log := LogOf(task.Key{Task: t.ID, Opinion: o.Number})
	if v := o.Verdict; v != nil && v.Reason != "" {
		log = log.With("reason", v.Reason)
	}
	log.Info("second opinion " + string(o.State()))
}
