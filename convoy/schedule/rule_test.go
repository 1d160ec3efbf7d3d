package schedule

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"drover/convoy/task"
)

// zones have a gap at 02:00, at midnight, of half an hour and of two hours, or none.
var zones = []string{"America/New_York", "Australia/Lord_Howe", "America/Santiago", "Asia/Kathmandu", "Antarctica/Troll"}

func at(text string) time.Time {
	moment, err := time.Parse(time.RFC3339, text)
	if err != nil {
		panic(err)
	}
	return moment
}

func rule(t require.TestingT, cron, zone string) Rule {
	r, err := Parse(cron, zone)
	require.NoError(t, err)
	return r
}

func TestNext(t *testing.T) {
	for _, c := range []struct{ name, cron, zone, from, want string }{
		{"skipped", "30 2 * * *", "America/New_York", "2027-03-13T12:00:00Z", "2027-03-14T03:00:00-04:00 2027-03-15T02:30:00-04:00"},
		{"skipped twice over", "0,30 2,3 * * *", "America/New_York", "2027-03-13T12:00:00Z", "2027-03-14T03:00:00-04:00 2027-03-14T03:30:00-04:00"},
		{"repeated", "30 1 * * *", "America/New_York", "2027-11-06T12:00:00Z", "2027-11-07T01:30:00-04:00 2027-11-08T01:30:00-05:00"},
		{"asked inside the repeat", "30 1 * * *", "America/New_York", "2027-11-07T01:10:00-05:00", "2027-11-08T01:30:00-05:00"},
		{"hourly over a repeat", "30 * * * *", "America/New_York", "2027-11-07T01:00:00-04:00", "2027-11-07T01:30:00-04:00 2027-11-07T01:30:00-05:00 2027-11-07T02:30:00-05:00"},
		{"hourly over a gap", "30 * * * *", "America/New_York", "2027-03-14T01:00:00-05:00", "2027-03-14T01:30:00-05:00 2027-03-14T03:30:00-04:00"},
		{"half-hour gap", "15 2 * * *", "Australia/Lord_Howe", "2027-10-02T00:00:00Z", "2027-10-03T02:30:00+11:00 2027-10-04T02:15:00+11:00"},
		{"half-hour repeat", "45 1 * * *", "Australia/Lord_Howe", "2027-04-03T00:00:00Z", "2027-04-04T01:45:00+11:00 2027-04-05T01:45:00+10:30"},
		{"no midnight", "@daily", "America/Santiago", "2027-09-04T12:00:00Z", "2027-09-05T01:00:00-03:00 2027-09-06T00:00:00-03:00"},
		{"no day at all", "0 7 * * *", "Pacific/Apia", "2011-12-29T12:00:00-10:00", "2011-12-31T00:00:00+14:00 2011-12-31T07:00:00+14:00"},
		{"eight years to a leap day", "0 0 29 2 *", "UTC", "2096-03-01T00:00:00Z", "2104-02-29T00:00:00Z"},
		{"the end of a leap year", "0 12 * * *", "Europe/Berlin", "2040-12-30T13:00:00Z", "2040-12-31T12:00:00+01:00 2041-01-01T12:00:00+01:00"},
		{"strictly later", "0 7 * * *", "UTC", "2027-01-01T07:00:00.5Z", "2027-01-02T07:00:00Z"},
		{"Sunday as 7", "0 7 * * 6-7", "utc", "2027-01-01T00:00:00Z", "2027-01-02T07:00:00Z 2027-01-03T07:00:00Z 2027-01-09T07:00:00Z"},
		{"untidy", "\ufeff 0\t7 * JAN Sat-SUN\r\n", " europe/berlin\r\n", "2027-01-01T00:00:00Z", "2027-01-02T07:00:00+01:00 2027-01-03T07:00:00+01:00"},
	} {
		var got []string
		for _, next := range rule(t, c.cron, c.zone).Upcoming(at(c.from), len(strings.Fields(c.want))) {
			got = append(got, next.Format(time.RFC3339))
		}
		assert.Equal(t, c.want, strings.Join(got, " "), c.name)
	}
}

func TestWords(t *testing.T) {
	for cron, want := range map[string]string{
		"0 7 * * *":         "Every day at 07:00",
		"30 18 * * 1-5":     "Weekdays at 18:30",
		"0 9,17 * * 7":      "Every Sunday at 09:00 and 17:00",
		"0 7 22 * *":        "On the 22nd of every month at 07:00",
		"0 0 13 * 5":        "On the 13th of every month and every Friday at 00:00",
		"0 0 1-31 * 5":      "Every day at 00:00",
		"@yearly":           "On the 1st of January at 00:00",
		"5 * * * *":         "Every hour at :05",
		"0 */4 * 6-8 *":     "Every 4 hours at :00, every day in June to August",
		"*/15 9-17 * * 1-5": "Every 15 minutes in hours 9 to 17, weekdays",
		"*/25 * * * *":      "Every hour at :00, :25 and :50",
		"* * * * *":         "Every minute",
	} {
		assert.Equal(t, want+" (Asia/Tokyo)", rule(t, cron, "Asia/Tokyo").Words())
	}
}

func TestBadRulesAreRefused(t *testing.T) {
	for _, cron := range []string{"", "* * * *", "0 0 7 * * *", "60 * * * *", "0 7 * * 8", ", * * * *", "*-5 * * * *", "*/0 * * * *", "TZ=UTC", "@every 1h", "@reboot", "0 0 30 2 *", "0 0 31 4,6 *"} {
		_, err := Parse(cron, "UTC")
		assert.ErrorAs(t, err, new(*task.Refusal), cron)
	}
	for _, zone := range []string{"Mars/Olympus", "Europe", "../UTC", "+02:00"} {
		_, err := Parse("@daily", zone)
		assert.ErrorContains(t, err, "no time zone", zone)
	}
}

func TestAStepLongerThanItsFieldIsNamed(t *testing.T) {
	for cron, says := range map[string]string{
		"*/90 * * * *": "90 minutes", "0,5-59/61 * * * *": "61 minutes", "0 */36 * * *": "36 hours",
		"0 0 */45 * *": "45 days", "0 0 1 */18 *": "18 months", "0 0 * * 1/14": "14 days",
	} {
		_, err := Parse(cron, "UTC")
		assert.ErrorContains(t, err, "cannot mean every "+says)
	}
	assert.Equal(t, "Every day at 00:00 (UTC)", rule(t, "*/60 */24 * * *", "UTC").Words())
}

func TestWhateverParsesHasWordsAndANextTime(t *testing.T) {
	field := rapid.SampledFrom(strings.Fields("* * * ? 0 1 2 7 30 1-5 5-7 */2 */7 1-7/2 2,3 sun feb , - 1,, 99 @daily"))
	rapid.Check(t, func(t *rapid.T) {
		r, err := Parse(strings.Join(rapid.SliceOfN(field, 5, 5).Draw(t, "fields"), " "), rapid.SampledFrom(zones).Draw(t, "zone"))
		if err == nil {
			from := time.Unix(rapid.Int64Range(1e9, 4e9).Draw(t, "from"), 0)
			require.True(t, r.Next(from).After(from))
			require.NotEmpty(t, r.Words())
		}
	})
}

func TestPresetsSurviveTheTripThroughCron(t *testing.T) {
	for _, preset := range []task.Preset{
		{Cadence: task.Hourly, At: ":05"}, {Cadence: task.Daily, At: "00:00"}, {Cadence: task.Weekdays, At: "18:30"},
		{Cadence: task.Weekly, At: "07:00", On: "Sunday"}, {Cadence: task.Monthly, At: "07:00", On: "28"},
	} {
		cron, err := preset.Cron()
		require.NoError(t, err)
		back, plain := task.PresetOf(rule(t, cron, "UTC").Cron)
		assert.True(t, plain)
		assert.Equal(t, preset, back)
	}
	for _, cron := range []string{"0 7 1 * 1", "0 * * * 1-5", "0 7 31 * *", "*/5 * * * *"} {
		_, plain := task.PresetOf(cron)
		assert.False(t, plain, cron)
	}
}

// TestAYear compares the trigger with a person who looks at a wall clock every
// quarter of an hour, and so needs no calendar arithmetic.
func TestAYear(t *testing.T) {
	start, end := at("2028-01-01T00:00:00Z"), at("2029-01-02T00:00:00Z")
	for _, zone := range zones {
		location, err := time.LoadLocation(zone)
		require.NoError(t, err)
		daily := []int{0, 105, 135, 420, 23*60 + 30}
		want := make([][]int64, len(daily)+1)
		const day = 24 * 60
		wall := func(now time.Time) int {
			_, offset := now.In(location).Zone()
			return (int(now.Unix()) + offset) / 60
		}
		highest := wall(start)
		for now := start.Add(15 * time.Minute); !now.After(end); now = now.Add(15 * time.Minute) {
			shown := wall(now)
			for i, minute := range daily {
				if (shown-minute)/day > (highest-minute)/day {
					want[i] = append(want[i], now.Unix())
				}
			}
			if highest = max(highest, shown); shown%60 == 30 {
				want[len(daily)] = append(want[len(daily)], now.Unix())
			}
		}
		for i, times := range want {
			cron := "30 * * * *"
			if i < len(daily) {
				cron = fmt.Sprintf("%d %d * * *", daily[i]%60, daily[i]/60)
				require.Len(t, times, 367, "%s in %s", cron, zone)
			}
			m := newMachine(t, cron, zone, start)
			for _, due := range times {
				m.awake(time.Unix(due-1, 0))
				m.awake(time.Unix(due+3, 0))
			}
			m.awake(end)
			require.Equal(t, times, m.started, "%s in %s", cron, zone)
			require.Empty(t, m.missed)
			require.Len(t, m.ledger.Spans, 1)
		}
	}
}
