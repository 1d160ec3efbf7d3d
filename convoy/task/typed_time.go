package task

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

// ParseTime reads a time as people type it, in the zone of from: 22:00, 7am, 8h, tomorrow 7:30,
// monday 9am, 2027-01-31 or 2027-01-31 22:00. A time of day is the next one after from, and a
// length counts from it. A day alone means its first moment. "" and "none" give the zero time.
func ParseTime(text string, from time.Time) (time.Time, error) {
	typed := strings.Join(strings.Fields(strings.ToLower(text)), " ")
	if typed == "" || typed == "none" {
		return time.Time{}, nil
	}
	if typed == "now" {
		return from, nil
	}
	if exact, err := time.Parse(time.RFC3339, strings.ToUpper(typed)); err == nil {
		return exact, nil
	}
	if length, ok := typedLength(typed); ok {
		return from.Add(length), nil
	}
	if at, ok := typedDayAndClock(typed, from); ok {
		return at, nil
	}
	return time.Time{}, Refuse(CodeInvalid, "%q is no time that Drover can read; write it as 22:00, 7am, 8h, tomorrow 7:30 or 2027-01-31 22:00.", OneLine(text, 40))
}

// ParseWindow reads a start and a deadline. A deadline such as 7am or 8h counts from the start, if there is one.
func ParseWindow(start, deadline string, now time.Time) (limits BatchLimits, err error) {
	if limits.Start, err = ParseTime(start, now); err != nil {
		return limits, err
	}
	limits.Deadline, err = ParseDeadline(deadline, limits.Start, now)
	return limits, err
}

// ParseDeadline is ParseTime for the deadline of work that begins at start, which may be zero.
func ParseDeadline(text string, start, now time.Time) (time.Time, error) {
	words := strings.Fields(strings.ToLower(text))
	// These words count from today, whenever the work begins.
	fromToday := len(words) > 0 && (words[0] == "today" || words[0] == "tomorrow" || words[0] == "in")
	if fromToday || !start.After(now) {
		return ParseTime(text, now)
	}
	return ParseTime(text, start.In(now.Location()))
}

// typedLength reads 8h, 1h30m, +90m or "in 2 days".
func typedLength(typed string) (length time.Duration, ok bool) {
	units := map[byte]time.Duration{'d': 24 * time.Hour, 'h': time.Hour, 'm': time.Minute, 's': time.Second}
	part := regexp.MustCompile(`^ ?(\d{1,4}(?:\.\d+)?) ?(days?|d|hours?|hrs?|h|minutes?|mins?|m|seconds?|secs?|s)`)
	rest := strings.TrimPrefix(strings.TrimPrefix(typed, "in "), "+")
	for rest != "" {
		found := part.FindStringSubmatch(rest)
		if found == nil {
			return 0, false
		}
		count, _ := strconv.ParseFloat(found[1], 64)
		length += time.Duration(count * float64(units[found[2][0]]))
		rest = rest[len(found[0]):]
	}
	return length, length > 0
}

// typedDayAndClock reads a day, a time of day, or both in that order.
func typedDayAndClock(typed string, from time.Time) (time.Time, bool) {
	typed = regexp.MustCompile(`^(\d{4}-\d\d-\d\d)t`).ReplaceAllString(typed, "$1 ")
	first, rest, _ := strings.Cut(typed, " ")
	day, daysToNext, named := typedDay(first, from)
	if !named {
		day = from
		daysToNext = 1
		rest = typed
	}
	clock, ok := typedClock(rest)
	if !ok && (rest != "" || !named) {
		return time.Time{}, false
	}
	on := func(later int) time.Time {
		return time.Date(day.Year(), day.Month(), day.Day()+later, clock.Hour(), clock.Minute(), clock.Second(), 0, from.Location())
	}
	if on(0).After(from) {
		return on(0), true
	}
	return on(daysToNext), true
}

// typedDay reads the word for a day. daysToNext is not 0 if the word names a later day too.
func typedDay(word string, from time.Time) (day time.Time, daysToNext int, ok bool) {
	switch word {
	case "today":
		return from, 0, true
	case "tomorrow":
		return from.AddDate(0, 0, 1), 0, true
	}
	for ahead := range 7 {
		day = from.AddDate(0, 0, ahead)
		if name := strings.ToLower(day.Weekday().String()); word == name || word == name[:3] {
			return day, 7, true
		}
	}
	day, err := time.Parse(time.DateOnly, word)
	return day, 0, err == nil
}

// typedClock reads a time of day. A bare number is refused, since 7 may mean 7am, 7pm or seven hours.
func typedClock(typed string) (time.Time, bool) {
	typed = strings.NewReplacer("at ", "", " ", "", "a.m.", "am", "p.m.", "pm", ".", ":", "noon", "12:00", "midnight", "0:00").Replace(typed)
	for _, layout := range []string{"15:04", "15:04:05", "3pm", "3:04pm"} {
		if clock, err := time.Parse(layout, typed); err == nil {
			return clock, true
		}
	}
	return time.Time{}, false
}
