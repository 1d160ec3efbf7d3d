package task_test

import (
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
)

const minuteLayout = "2006-01-02 15:04"

// eveOfSummerTime is a Saturday afternoon. That night the clocks go forward.
func eveOfSummerTime(t *testing.T) time.Time {
	zone, err := time.LoadLocation("Europe/Berlin")
	require.NoError(t, err)
	return time.Date(2027, 3, 27, 17, 0, 0, 0, zone)
}

func TestTimesAsPeopleTypeThem(t *testing.T) {
	now := eveOfSummerTime(t)
	for want, spellings := range map[string][]string{
		"2027-03-27 22:00": {"22:00", "10pm", " 10 PM ", "10:00 p.m.", "22.00", "5h", "in 5 hours", "+4h60m", "today 22:00", "Sat 10pm", "2027-03-27T22:00", "2027-03-27T22:00:00+01:00"},
		"2027-03-28 07:00": {"7am", "7:00", "07:00", "tomorrow at 7am", "sunday 7:00", "2027-03-28 7am", "13h"},
		"2027-03-28 00:00": {"midnight", "12am", "tomorrow", "2027-03-28"},
		"2027-03-28 17:00": {"17:00"},
		"2027-04-03 12:00": {"saturday noon"},
		"0001-01-01 00:00": {"", "None"},
	} {
		for _, typed := range spellings {
			at, err := task.ParseTime(typed, now)
			assert.NoError(t, err, typed)
			assert.Equal(t, want, at.Format(minuteLayout), typed)
		}
	}
	for _, typed := range []string{"7", "25:00", "13pm", "-2h", "0h", "03/04/2027", "2027-02-30", "soon", "tomorrow 7", "8h later"} {
		_, err := task.ParseTime(typed, now)
		assert.ErrorContains(t, err, "write it as 22:00", typed)
	}
}

func TestADeadlineCountsFromTheStart(t *testing.T) {
	for typed, want := range map[string]string{"18:00": "2027-03-28 18:00", "1h": "2027-03-27 23:00", "in 6h": "2027-03-27 23:00", "tomorrow 7am": "2027-03-28 07:00"} {
		limits, err := task.ParseWindow("22:00", typed, eveOfSummerTime(t))
		require.NoError(t, err)
		assert.Equal(t, want, limits.Deadline.Format(minuteLayout), typed)
	}
}
