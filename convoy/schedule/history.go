package schedule

import (
	"fmt"
	"slices"
	"time"

	"drover/convoy/task"
)

const (
	maxRuns     = 100
	maxFailures = 3
)

// backOff holds the waits after each failed fetch. After the last the run fails.
var backOff = []time.Duration{30 * time.Second, 2 * time.Minute, 8 * time.Minute}

// Record adds a run to the history, and returns its entry.
func Record(s *task.Schedule, run task.Run) task.Run {
	run.Number = 1
	if len(s.Runs) > 0 {
		run.Number = s.Runs[0].Number + 1
	}
	s.Runs = slices.Insert(s.Runs, 0, run)
	foldSkips(s)
	if last := len(s.Runs) - 1; last >= maxRuns && !s.Runs[last].State.Live() {
		s.Runs = s.Runs[:maxRuns]
	}
	return s.Runs[0]
}

// foldSkips keeps a quiet month from pushing the real runs out of the history.
func foldSkips(s *task.Schedule) {
	if len(s.Runs) < 2 {
		return
	}
	newest := s.Runs[0]
	before := &s.Runs[1]
	if newest.State == task.RunSkipped && before.State == task.RunSkipped && newest.Reason == before.Reason {
		before.Count = before.Count + newest.Count
		before.Number = newest.Number
		s.Runs = s.Runs[1:]
	}
}

// Live returns the run that has yet to end, or nil. There is never more than one.
func Live(s *task.Schedule) *task.Run {
	if at := slices.IndexFunc(s.Runs, func(r task.Run) bool { return r.State.Live() }); at >= 0 {
		return &s.Runs[at]
	}
	return nil
}

// End ends the live run. The third failure in a row pauses the schedule.
func End(s *task.Schedule, state task.RunState, reason string) {
	run := Live(s)
	if run.State == task.RunStarting {
		run.Task = ""
		run.Convoy = ""
	}
	run.State = state
	run.Reason = reason
	run.Retry = time.Time{}
	switch state {
	case task.RunReady, task.RunUnchanged:
		s.Failures = 0
	case task.RunFailed:
		s.Failures++
		if s.Failures >= maxFailures && !s.Paused {
			s.Paused = true
			s.Trouble = fmt.Sprintf("Paused after %d failed runs in a row. The last: %s", s.Failures, reason)
		}
	}
	foldSkips(s)
}

// Postpone puts off the live run after a failed fetch, or fails it after the last try.
func Postpone(s *task.Schedule, cause string, now time.Time) {
	run := Live(s)
	run.Tries++
	if run.Tries > len(backOff) {
		End(s, task.RunFailed, cause)
		return
	}
	run.Retry = now.Add(backOff[run.Tries-1]).UTC()
	run.Reason = cause + " Drover will try again."
}

// Waits reports whether a postponed run is still to wait. A clock that was set
// back does not make it wait longer.
func Waits(run task.Run, now time.Time) bool {
	left := run.Retry.Sub(now)
	return left > 0 && left <= backOff[len(backOff)-1]
}
