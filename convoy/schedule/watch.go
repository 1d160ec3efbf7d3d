package schedule

import "time"

const (
	// Tick is the longest that a caller may go between looks at the clock. Timers
	// stand still while the computer sleeps, so a long one would oversleep.
	Tick = 10 * time.Second
	// absence is the gap between looks that counts as sleep.
	absence = time.Minute
	// settling is how long a wake must last. A laptop also wakes for seconds, with its lid shut.
	settling = time.Minute
	// grace is how long before a wake a run may have been due and still be on time.
	grace = 5 * time.Minute
)

// Watch tells sleep and clock changes from the passing of time. Its zero value
// is that of an engine that has just started.
type Watch struct {
	now, since, settled time.Time
	// away says why nobody was watching before since.
	away string
}

// Look notes the time, and reports whether it is steady enough to act on.
func (w *Watch) Look(now time.Time) (steady bool) {
	// Without its monotonic reading, which notices neither sleep nor a new setting.
	now = now.Round(0)
	switch gap := now.Sub(w.now); {
	case w.now.IsZero():
		w.since = now
		w.away = "Drover was not running."
	case gap.Abs() > absence:
		w.since = now
		w.settled = now.Add(settling)
		w.away = "The computer was asleep, or its clock was changed."
	}
	w.now = now
	return !now.Before(w.settled)
}
