package schedule

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Words returns the rule as a phrase, such as "Weekdays at 07:00 (Europe/Berlin)".
// It is made from the same parsed fields as [Rule.Next].
func (r Rule) Words() string {
	times, exact := r.timesInWords()
	days := r.daysInWords()
	phrase := times
	switch {
	case exact && days == "":
		phrase = "every day " + times
	case exact:
		phrase = days + " " + times
	case days != "":
		phrase = times + ", " + days
	}
	return fmt.Sprintf("%s%s (%s)", strings.ToUpper(phrase[:1]), phrase[1:], r.Zone)
}

func (r Rule) timesInWords() (phrase string, exact bool) {
	minutes := members(r.fields.Minute)
	hours := members(r.fields.Hour)
	if len(minutes)*len(hours) <= 4 {
		var times []string
		for _, hour := range hours {
			for _, minute := range minutes {
				times = append(times, fmt.Sprintf("%02d:%02d", hour, minute))
			}
		}
		return "at " + list(times), true
	}
	at := " at " + ranges(minutes, func(m int) string { return fmt.Sprintf(":%02d", m) })
	switch everyMinutes, everyHours := step(minutes, 60), step(hours, 24); {
	case everyMinutes == 1:
		phrase = "every minute"
	case everyMinutes > 1:
		phrase = fmt.Sprintf("every %d minutes", everyMinutes)
	case everyHours > 1:
		return fmt.Sprintf("every %d hours%s", everyHours, at), false
	default:
		phrase = "every hour" + at
	}
	if len(hours) < 24 {
		noun := " in hours "
		if len(hours) == 1 {
			noun = " in hour "
		}
		phrase += noun + ranges(hours, strconv.Itoa)
	}
	return phrase, false
}

// daysInWords returns "" for every day.
func (r Rule) daysInWords() string {
	dates := members(r.fields.Dom)
	days := members(r.fields.Dow)
	months := members(r.fields.Month)
	inMonths := ranges(months, func(m int) string { return time.Month(m).String() })
	var in string
	if len(months) < 12 {
		in = " in " + inMonths
	} else {
		inMonths = "every month"
	}
	onDates := "on the " + ranges(dates, ordinal) + " of " + inMonths
	onDays := "every " + ranges(days, func(d int) string { return time.Weekday(d).String() }) + in
	if r.fields.Dow == 0b0111110 {
		onDays = "weekdays" + in
	}
	// As in crontab, a date and a weekday are alternatives unless one is a star.
	switch either := (r.fields.Dom|r.fields.Dow)&star == 0; {
	case len(dates) == 31 && len(days) == 7, either && (len(dates) == 31 || len(days) == 7):
		if in == "" {
			return ""
		}
		return "every day" + in
	case either:
		return onDates + " and " + onDays
	case len(days) == 7:
		return onDates
	}
	return onDays
}

func members(field uint64) (values []int) {
	for value := range 60 {
		if field&(1<<value) != 0 {
			values = append(values, value)
		}
	}
	return values
}

// step returns the gap between values that divide a cycle evenly from 0, or else 0.
func step(values []int, cycle int) int {
	if len(values) < 2 || values[1]*len(values) != cycle {
		return 0
	}
	for i, value := range values {
		if value != i*values[1] {
			return 0
		}
	}
	return values[1]
}

// ranges lists values, with three or more in a row as "a to b".
func ranges(values []int, name func(int) string) string {
	var items []string
	for i := 0; i < len(values); i++ {
		last := i
		for last+1 < len(values) && values[last+1] == values[last]+1 {
			last++
		}
		item := name(values[i])
		if last-i >= 2 {
			item = item + " to " + name(values[last])
			i = last
		}
		items = append(items, item)
	}
	return list(items)
}

func list(items []string) string {
	last := len(items) - 1
	if last == 0 {
		return items[0]
	}
	return strings.Join(items[:last], ", ") + " and " + items[last]
}

func ordinal(n int) string {
	if n%10 > 3 || n/10 == 1 {
		return strconv.Itoa(n) + "th"
	}
	return strconv.Itoa(n) + []string{"th", "st", "nd", "rd"}[n%10]
}
