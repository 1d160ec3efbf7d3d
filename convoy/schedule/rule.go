// Package schedule decides when recurring work is due. It is pure: its callers
// bring the clock and keep the records.
package schedule

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"drover/convoy/lazy"
	"drover/convoy/task"
)

const (
	everyHour = 1<<24 - 1
	// star is the bit by which the parser marks a field that was written as *.
	star = 1 << 63
)

// Rule is a cron expression in a time zone.
type Rule struct {
	// Cron and Zone are in their canonical spelling.
	Cron, Zone string
	// fields is only ever asked about wall times written as UTC, because the
	// library drops a time that daylight saving skips, and doubles one it repeats.
	fields   *cron.SpecSchedule
	location *time.Location
}

// Parse reads five cron fields, or a name such as @daily. An empty zone is the computer's.
func Parse(expression, zone string) (Rule, error) {
	words := strings.Fields(strings.ToLower(strings.Trim(expression, "\ufeff \t\r\n\"'")))
	r := Rule{Cron: strings.Join(words, " ")}
	refuse := func(cause string) (Rule, error) {
		return Rule{}, task.Refuse(task.CodeInvalid, "%q is not a cron rule (%s); give minute, hour, day, month and weekday, such as \"0 7 * * 1-5\".",
			task.OneLine(expression, 60), task.OneLine(cause, 120))
	}
	switch {
	case len(words) == 0:
		return refuse("it is empty")
	case strings.Contains(r.Cron, "tz="):
		return refuse("the time zone is given separately")
	case words[0] == "@every":
		return refuse("an interval has no place in the calendar")
	case !strings.HasPrefix(r.Cron, "@") && slices.ContainsFunc(words, malformed.MatchString):
		return refuse("a list or a range is incomplete")
	case len(words) == 5:
		if err := checkSteps(words); err != nil {
			return Rule{}, err
		}
		words[4] = sundayAsZero(words[4])
	}
	parsed, err := cron.ParseStandard(strings.Join(words, " "))
	if err != nil {
		return refuse(err.Error())
	}
	r.fields = parsed.(*cron.SpecSchedule)
	r.fields.Location = time.UTC
	if r.nextOnWall(time.Unix(0, 0).UTC()).IsZero() {
		return Rule{}, task.Refuse(task.CodeInvalid, "%q never fires, since none of its months has such a day; choose another day or month.", r.Cron)
	}
	if r.location, err = loadZone(zone); err != nil {
		return Rule{}, err
	}
	r.Zone = r.location.String()
	return r, nil
}

var (
	// malformed finds what the library would read as something else: "1,,2" and "*-5".
	malformed = regexp.MustCompile(`^,|,,|,$|[*?]-`)
	toSunday  = lazy.Regexp(`^(?:([0-7]|mon|tue|wed|thu|fri|sat)-)?(?:7|sun)(?:/([1-7]))?$`)
	weekdays  = []string{"sun", "mon", "tue", "wed", "thu", "fri", "sat"}
)

var (
	stepSize = regexp.MustCompile(`/\+?(\d+)`)
	// cycles describes each field: what it counts, how many there are, and when the count restarts.
	cycles = [5]struct {
		unit    string
		length  int
		restart string
	}{{"minutes", 60, "hour"}, {"hours", 24, "day"}, {"days", 31, "month"}, {"months", 12, "year"}, {"days", 7, "week"}}
)

// checkSteps refuses a step such as */90 minutes, which cron would run every hour.
func checkSteps(fields []string) error {
	for i, cycle := range cycles {
		for _, match := range stepSize.FindAllStringSubmatch(fields[i], -1) {
			if size, _ := strconv.Atoi(match[1]); size > cycle.length {
				return task.Refuse(task.CodeInvalid, "%q cannot mean every %d %s, because cron starts counting again each %s; give a step of at most %d, or list the times.",
					task.OneLine(fields[i], 60), size, cycle.unit, cycle.restart, cycle.length)
			}
		}
	}
	return nil
}

// sundayAsZero spells out 7 and ranges that end on Sunday, which crontab takes
// and the library does not.
func sundayAsZero(field string) string {
	var days []string
	for item := range strings.SplitSeq(field, ",") {
		parts := toSunday().FindStringSubmatch(item)
		if parts == nil || parts[1] == "" && item != "7" || item == "0-sun" {
			days = append(days, item)
			continue
		}
		first := 7
		step := 1
		if parts[1] != "" {
			first = slices.Index(weekdays, parts[1])
			if first < 0 {
				first = int(parts[1][0] - '0')
			}
		}
		if parts[2] != "" {
			step = int(parts[2][0] - '0')
		}
		for day := first; day <= 7; day += step {
			days = append(days, weekdays[day%7])
		}
	}
	return strings.Join(days, ",")
}

// nextOnWall returns the first matching wall time after wall, or zero.
func (r Rule) nextOnWall(wall time.Time) time.Time {
	if next := r.fields.Next(wall); !next.IsZero() {
		return next
	}
	// The library looks five years ahead, and leap days can be eight apart.
	return r.fields.Next(wall.AddDate(4, 0, 0))
}

// Next returns the first occurrence after a moment, in the rule's zone. The
// label, the preview and the trigger all come from here.
//
// A rule for every hour follows the clock through a change of offset. Any other
// names times of day: one that is skipped occurs as the gap ends, and one that
// is repeated occurs the first time.
func (r Rule) Next(after time.Time) time.Time {
	timesOfDay := r.fields.Hour&everyHour != everyHour
	for inside := after; ; {
		offset := r.offset(inside)
		start, end := inside.In(r.location).ZoneBounds()
		if !end.IsZero() && !end.After(inside) {
			// Go ends a leap year's last period a day early.
			end = inside.Add(24 * time.Hour)
		}
		wall := after.UTC().Add(offset)
		if timesOfDay && !start.IsZero() {
			before := start.Add(-time.Second)
			if shown := before.UTC().Add(r.offset(before)); shown.After(wall) {
				wall = shown
			}
		}
		wall = r.nextOnWall(wall)
		if at := wall.Add(-offset); end.IsZero() || at.Before(end) {
			return at.In(r.location)
		}
		if timesOfDay && wall.Add(-r.offset(end)).Before(end) {
			return end.In(r.location)
		}
		after = end.Add(-time.Second)
		inside = end
	}
}

func (r Rule) offset(at time.Time) time.Duration {
	_, seconds := at.In(r.location).Zone()
	return time.Duration(seconds) * time.Second
}

// Upcoming returns the first n occurrences after a moment.
func (r Rule) Upcoming(after time.Time, n int) []time.Time {
	times := make([]time.Time, n)
	for i := range times {
		after = r.Next(after)
		times[i] = after
	}
	return times
}

// Local returns a moment in the rule's zone.
func (r Rule) Local(at time.Time) time.Time { return at.In(r.location) }
