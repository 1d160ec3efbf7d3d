// Package schedules_test covers recurring work, templates and issues, with real
// Git, a fake CLI and an engine on a fake clock.
package schedules_test

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"drover/convoy"
	"drover/convoy/api"
	"drover/convoy/server"
	"drover/convoy/task"
	"drover/tests/fakecli"
	"drover/tests/harness"
	"drover/tests/harness/inprocess"
)

func TestMain(m *testing.M) { harness.Main(m) }

// office is a world with one repository, whose clock moves only when told.
type office struct {
	*harness.World
	claude *fakecli.CLI
	repo   string
	client *api.Client
	clock  atomic.Int64
	// stop ends the engine.
	stop func()
}

func newOffice(t *testing.T) *office {
	t.Parallel()
	w := harness.New(t)
	o := &office{World: w, claude: fakecli.Install(w, "claude"), repo: w.Repo("project")}
	// Attempts end by the real clock, and must fall in this clock's month or after it.
	o.clock.Store(time.Date(2020, 3, 2, 0, 30, 0, 0, time.UTC).Unix())
	o.serve()
	return o
}

func (o *office) now() time.Time { return time.Unix(o.clock.Load(), 0) }

func (o *office) serve() { o.serveIdle(o.now, 0) }

func (o *office) serveIdle(now func() time.Time, idleExit time.Duration) {
	endpoint, stop := inprocess.Serve(o.World, server.Config{Config: convoy.Config{Now: now}, IdleExit: idleExit})
	o.client, o.stop = api.NewClient(endpoint), stop
}

// add adds an hourly schedule named "job".
func (o *office) add(flags ...string) api.Schedule {
	o.T.Helper()
	args := []string{"schedule", "add", "--json", "--name", "job", "--cron", "0 * * * *", "--tz", "UTC", "--agent", "claude", "--repo", o.repo, "Tidy {{project}}"}
	return harness.Decode[api.Schedule](o.World, o.Drover(append(args, flags...)...))
}

func (o *office) job() api.Schedule {
	o.T.Helper()
	s, err := o.client.Schedule(o.Ctx, "job")
	require.NoError(o.T, err)
	return s
}

// wake sleeps until a minute before a moment, and stays awake up to it.
func (o *office) wake(at time.Time) api.Schedule {
	o.clock.Store(at.Unix() - 60)
	o.job()
	o.clock.Store(at.Unix())
	return o.job()
}

func (o *office) nextHour() api.Schedule { return o.wake(o.now().Truncate(time.Hour).Add(time.Hour)) }

// await returns the schedule once its newest run meets a condition.
func (o *office) await(met func(task.Run) bool) api.Schedule {
	o.T.Helper()
	updates, err := o.client.Updates(o.Ctx)
	require.NoError(o.T, err)
	defer updates.Close()
	for {
		s := o.job()
		if len(s.Runs) > 0 && met(s.Runs[0]) {
			return s
		}
		_, err := updates.Next()
		require.NoError(o.T, err, "%+v", s.Runs)
	}
}

func (o *office) ended() api.Schedule {
	o.T.Helper()
	return o.await(func(run task.Run) bool { return !run.State.Live() })
}

func (o *office) tasks() []api.Task {
	o.T.Helper()
	page, err := o.client.Tasks(o.Ctx, api.TaskQuery{})
	require.NoError(o.T, err)
	return page.Tasks
}
