package task

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Cadence is how often a preset recurs.
type Cadence string

// The cadences.
const (
	Hourly   Cadence = "hourly"
	Daily    Cadence = "daily"
	Weekdays Cadence = "weekdays"
	Weekly   Cadence = "weekly"
	Monthly  Cadence = "monthly"
)

// Cadences lists every cadence.
func Cadences() []Cadence { return []Cadence{Hourly, Daily, Weekdays, Weekly, Monthly} }

// Label returns the cadence as a word.
func (c Cadence) Label() string { return sentenceCase(string(c)) }

// LastSafeDay is the last day that every month has.
const LastSafeDay = 28

// Preset is a plain way to write the usual cron rules.
type Preset struct {
	Cadence Cadence `json:"cadence"`
	// At is a time of day, of which Hourly takes the minute. It defaults to 07:00.
	At string `json:"at"`
	// On is the weekday of Weekly or the date of Monthly. It defaults to the first of either.
	On string `json:"on"`
}

// Cron returns the preset as a cron expression.
func (p Preset) Cron() (string, error) {
	at, err := timeOfDay(cmp.Or(strings.TrimSpace(p.At), "07:00"))
	if err != nil {
		return "", err
	}
	on := strings.ToLower(strings.TrimSpace(p.On))
	date := "*"
	weekday := "*"
	switch cadence := Cadence(strings.ToLower(string(p.Cadence))); {
	case !slices.Contains(Cadences(), cadence):
		return "", Refuse(CodeInvalid, "There is no preset %q; choose hourly, daily, weekdays, weekly or monthly.", p.Cadence)
	case cadence == Weekly:
		for day := range time.Weekday(7) {
			if name := strings.ToLower(day.String()); slices.Contains([]string{name, name[:3]}, cmp.Or(on, "mon")) {
				weekday = strconv.Itoa(int(day))
			}
		}
		if weekday == "*" {
			return "", Refuse(CodeInvalid, "%q is not a day of the week; give one such as Monday.", p.On)
		}
	case cadence == Monthly:
		day, _ := strconv.Atoi(cmp.Or(on, "1"))
		date = strconv.Itoa(day)
		if day < 1 || day > LastSafeDay {
			return "", Refuse(CodeInvalid, "Not every month has a day %q; give 1 to %d, or use a cron rule.", p.On, LastSafeDay)
		}
	case on != "":
		return "", Refuse(CodeInvalid, "Only a weekly or monthly preset takes a day; leave it out.")
	case cadence == Hourly:
		return fmt.Sprintf("%d * * * *", at.Minute()), nil
	case cadence == Weekdays:
		weekday = "1-5"
	}
	return fmt.Sprintf("%d %d %s * %s", at.Minute(), at.Hour(), date, weekday), nil
}

func timeOfDay(text string) (time.Time, error) {
	for _, layout := range []string{"15:04", ":04", "3:04pm", "3pm"} {
		if at, err := time.Parse(layout, strings.ToLower(strings.ReplaceAll(text, " ", ""))); err == nil {
			return at, nil
		}
	}
	return time.Time{}, Refuse(CodeInvalid, "%q is not a time of day; give one such as 07:00 or 18:30.", OneLine(text, 40))
}

var presetShape = regexp.MustCompile(`^(\d+) (\d+|\*) (\d+|\*) \* ([0-6]|1-5|\*)$`)

// PresetOf returns the preset that gives exactly a cron expression, if one does.
func PresetOf(cron string) (Preset, bool) {
	fields := presetShape.FindStringSubmatch(cron)
	if fields == nil {
		return Preset{}, false
	}
	p := Preset{Cadence: Daily, At: fmt.Sprintf("%02s:%02s", fields[2], fields[1])}
	switch weekday := fields[4]; {
	case fields[2] == "*":
		p.Cadence = Hourly
		p.At = fmt.Sprintf(":%02s", fields[1])
	case fields[3] != "*":
		p.Cadence = Monthly
		p.On = fields[3]
	case weekday == "1-5":
		p.Cadence = Weekdays
	case weekday != "*":
		p.Cadence = Weekly
		p.On = time.Weekday(weekday[0] - '0').String()
	}
	again, _ := p.Cron()
	return p, again == cron
}
