package schedules_test

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/tests/harness"
)

func TestTheListSaysWhyAScheduleHasPausedItself(t *testing.T) {
	o := newOffice(t)
	o.add()
	require.NoError(t, os.Rename(o.repo, o.repo+"-away"))
	for range 3 {
		o.nextHour()
		o.ended()
	}
	assert.Contains(t, o.Drover("schedule", "list").Stderr, "Paused after 3 failed runs in a row")
	o.Must("schedule", "resume", "JOB")
	assert.False(t, o.job().Paused)
}

func TestAnEnabledScheduleKeepsTheEngineAndFiresWithNoClient(t *testing.T) {
	o := newOffice(t)
	next := o.add().Next[0]
	o.stop()
	// This clock runs, and the run is due in a second.
	began := time.Now()
	o.serveIdle(func() time.Time { return next.Add(time.Since(began) - time.Second) }, 20*time.Millisecond)
	o.claude.Turn().Finish("Done.")
	s := harness.Decode[api.Schedule](o.World, o.Drover("schedule", "show", "--json", "job"))
	assert.Equal(t, next, s.Runs[0].Due)
	o.Must("schedule", "pause", "job")
	require.NoError(t, o.client.AwaitExit(o.Ctx, o.Data))
}
