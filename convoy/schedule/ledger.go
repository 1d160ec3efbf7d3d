package schedule

import (
	"slices"
	"time"

	"drover/convoy/task"
)

// maxSpans bounds a ledger. Joining its oldest spans can only keep a run from repeating.
const maxSpans = 32

// Begin makes a ledger owe nothing up to now: for a new, resumed or retimed schedule.
func Begin(l *task.Ledger, now time.Time) { cover(l, now, now, now) }

// Pending returns the next n occurrences that will be acted on.
func Pending(r Rule, l task.Ledger, now time.Time, n int) []time.Time {
	times := make([]time.Time, n)
	for i := range times {
		now = owed(r, l, now)
		times[i] = now
	}
	return times
}

// owed returns the first occurrence after a moment that no span covers.
func owed(r Rule, l task.Ledger, after time.Time) time.Time {
	next := r.Next(after)
	for _, span := range l.Spans {
		if !next.Before(span.From) && !next.After(span.To) {
			next = r.Next(span.To)
		}
	}
	return next
}

// cursor returns the end of the last span that has begun.
func cursor(l task.Ledger, now time.Time) time.Time {
	for _, span := range slices.Backward(l.Spans) {
		if !span.From.After(now) {
			return span.To
		}
	}
	return now
}

func cover(l *task.Ledger, from, to, now time.Time) {
	joined := task.Span{From: from.UTC(), To: to.UTC()}
	var before, after []task.Span
	for _, span := range l.Spans {
		switch {
		case span.To.Before(joined.From):
			before = append(before, span)
		case span.From.After(joined.To):
			after = append(after, span)
		default:
			joined.From = slices.MinFunc([]time.Time{joined.From, span.From}, time.Time.Compare)
			joined.To = slices.MaxFunc([]time.Time{joined.To, span.To}, time.Time.Compare)
		}
	}
	l.Spans = slices.Concat(before, []task.Span{joined}, after)
	l.Written = now.UTC()
	if len(l.Spans) > maxSpans {
		l.Spans[1].From = l.Spans[0].From
		l.Spans = l.Spans[1:]
	}
}

// Due enters in the ledger all that has come due by the watch's last look, and
// returns the entries for the history, oldest first: what was missed, then the
// run to start. Store both in one step. changed is false if there is nothing to store.
//
// The ledger leaves gaps where runs were missed. So a clock that was a year
// ahead and is put right neither repeats a run nor silences the schedule.
func (w *Watch) Due(r Rule, l *task.Ledger, skipMissed bool) (runs []task.Run, changed bool) {
	if w.now.Before(l.Written) {
		Begin(l, w.now)
		return nil, true
	}
	from := cursor(*l, w.now)
	missed := task.Run{State: task.RunMissed, Due: r.Next(from), Reason: w.away}
	var latest time.Time
	for at := missed.Due; !at.After(w.now); at = r.Next(at) {
		latest = at
		missed.Count++
	}
	if missed.Count == 0 {
		return nil, false
	}
	late := w.since.Sub(latest) > grace
	if late || missed.Count > 1 {
		from = latest
	}
	cover(l, from, latest, w.now)
	if late && skipMissed {
		return []task.Run{missed}, true
	}
	missed.Count--
	if missed.Count > 0 {
		runs = append(runs, missed)
	}
	run := task.Run{State: task.RunStarting, Due: latest, Late: late, Count: 1}
	return append(runs, run), true
}
