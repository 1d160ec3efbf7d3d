// Package words phrases the facts that the task pane and the lists of tasks show.
package words

import (
	"fmt"
	"time"

	"drover/convoy/task"
)

// Duration returns a length of time as 0.3 s, 41 s, 4 min 12 s or 1 h 5 min.
func Duration(d time.Duration) string {
	switch seconds := int(d.Round(time.Second).Seconds()); {
	case seconds < 10:
		return fmt.Sprintf("%.1f s", d.Seconds())
	case seconds < 60:
		return fmt.Sprintf("%d s", seconds)
	case seconds < 3600:
		return fmt.Sprintf("%d min %d s", seconds/60, seconds%60)
	default:
		return fmt.Sprintf("%d h %d min", seconds/3600, seconds/60%60)
	}
}

// Moment returns a local time, with its date unless that is today's.
func Moment(t, now time.Time) string {
	t = t.Local()
	now = now.Local()
	if t.YearDay() == now.YearDay() && t.Year() == now.Year() {
		return t.Format("15:04")
	}
	return t.Format("2 Jan 15:04")
}

// Outcome returns a verdict in a few words.
func Outcome(v task.Verdict) string {
	switch {
	case v.State == task.Ready:
		return "Turn validated"
	case v.State == task.NeedsAttention && v.Reason != "":
		return v.Reason.Label()
	}
	return v.State.Label()
}

// Lines returns counts of changed lines as "+84 −12".
func Lines(added, removed int) string { return fmt.Sprintf("+%d −%d", added, removed) }

// Size returns "3 files · +84 −12", or only the files if no line changed, as with images.
func Size(stat task.Stat) string {
	files := task.Count(stat.Files, "file")
	if stat.Added+stat.Removed == 0 {
		return files
	}
	return files + " · " + Lines(stat.Added, stat.Removed)
}
