package schedules_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/store"
	"drover/tests/harness"
)

func TestARunNeitherOverlapsNorRepeats(t *testing.T) {
	o := newOffice(t)
	added := o.add("--file-unchanged")
	assert.Equal(t, "Every hour at :00 (UTC)", added.Words)
	require.Len(t, added.Next, 5)

	o.wake(added.Next[0])
	turn := o.claude.Turn()
	assert.Equal(t, "Tidy project", turn.Prompt)
	assert.Equal(t, "The run before was still going.", o.nextHour().Runs[0].Reason)
	o.Refuses("still going", "schedule", "run", "job")
	turn.Finish("Nothing to do.")
	first := o.Await(o.tasks()[0].ID, func(t api.Task) bool { return t.State == task.Discarded })
	assert.Equal(t, added.ID, first.Schedule)
	assert.Equal(t, "Nothing to do.", first.Result)

	o.stop()
	o.clock.Store(added.Next[0].Unix() - 600)
	o.serve()
	assert.Equal(t, added.Next[2], o.job().Next[0], "with the clock set back, the two that were dealt with are not offered")
	o.nextHour()
	assert.Equal(t, []task.RunState{task.RunSkipped, task.RunUnchanged}, states(o.nextHour()))

	o.stop()
	o.clock.Store(added.Next[4].Unix() + 1800)
	o.serve()
	turn = o.claude.Turn()
	turn.Write("a.txt", "tidy\n")
	turn.Finish("Done.")
	s := o.ended()
	assert.Equal(t, []task.RunState{task.RunReady, task.RunMissed, task.RunSkipped, task.RunUnchanged}, states(s))
	assert.True(t, s.Runs[0].Late)
	assert.Equal(t, "2 runs. Drover was not running.", s.Runs[1].Remark())
	assert.Equal(t, task.Ready, o.Wait(s.Runs[0].Task).State)
	assert.Len(t, o.tasks(), 2)
}

func TestACrashAroundTheStartLeavesOneTask(t *testing.T) {
	o := newOffice(t)
	id := o.add().ID
	// crash leaves the store as an engine does that dies once it has recorded the run.
	crash := func() {
		o.stop()
		db, err := store.Open(o.Data.Private())
		require.NoError(t, err)
		s, err := db.Schedule(id)
		require.NoError(t, err)
		s.Runs = []task.Run{{Number: 1, Count: 1, State: task.RunStarting, Task: "0badc0de"}}
		require.NoError(t, db.PutSchedule(s))
		require.NoError(t, db.Close())
		o.serve()
	}
	crash()
	o.claude.Turn().Finish("Done.")
	o.ended()
	crash()
	assert.Equal(t, []task.RunState{task.RunUnchanged}, states(o.ended()))
	tasks := o.tasks()
	require.Len(t, tasks, 1)
	assert.Equal(t, []any{task.ID("0badc0de"), 1}, []any{tasks[0].ID, tasks[0].Attempts})
}

func TestThreeFailuresInARowPauseIt(t *testing.T) {
	o := newOffice(t)
	o.add()
	o.nextHour()
	o.claude.Turn().Exit(1)
	assert.Equal(t, 1, o.ended().Failures)
	o.nextHour()
	o.claude.Turn().Finish("Done.")
	assert.Zero(t, o.ended().Failures)

	require.NoError(t, os.Rename(o.repo, o.repo+"-away"))
	for range 3 {
		require.False(t, o.nextHour().Paused)
		o.ended()
	}
	assert.Len(t, o.nextHour().Runs, 5)
	assert.Contains(t, o.Drover("schedule", "list").Stderr, "Paused after 3 failed runs in a row")
	status, err := o.client.Status(o.Ctx)
	require.NoError(t, err)
	assert.Equal(t, []int{0, 1}, []int{status.Schedules, status.SchedulesInTrouble})

	o.Must("schedule", "resume", "JOB")
	s := o.job()
	assert.Equal(t, []any{false, "", 5}, []any{s.Paused, s.Trouble, len(s.Runs)}, "nothing is caught up")
}

func TestAFreshBaseAndOnlyWhenItChanged(t *testing.T) {
	o := newOffice(t)
	origin := o.repo
	o.repo = filepath.Join(o.Dir, "clone")
	o.Git(o.Dir, "clone", origin, o.repo)
	local := o.Git(o.repo, "rev-parse", "main")
	o.add("--fetch", "--if-changed")
	advance := func(text string) string {
		o.Write(filepath.Join(origin, "b.txt"), text)
		o.Git(origin, "commit", "-am", "Upstream")
		return o.Git(origin, "rev-parse", "HEAD")
	}
	upstream := advance("newer\n")

	o.nextHour()
	turn := o.claude.Turn()
	assert.Equal(t, upstream, o.Git(turn.Dir, "rev-parse", "HEAD"))
	turn.Write("a.txt", "tidy\n")
	turn.Finish("Done.")
	first := o.Wait(o.ended().Runs[0].Task)
	assert.Equal(t, []any{"main", 1}, []any{first.Target, first.Stat.Files}, "what was fetched is not the task's change")
	assert.Equal(t, local, o.Git(o.repo, "rev-parse", "main"))

	for range 2 {
		o.nextHour()
		o.ended()
	}
	assert.Equal(t, "2 runs. The base had not changed.", o.job().Runs[0].Remark())

	upstream = advance("newest\n")
	require.NoError(t, os.Rename(origin, origin+"-away"))
	o.nextHour()
	for try, wait := range []time.Duration{30 * time.Second, 2 * time.Minute} {
		run := o.await(func(run task.Run) bool { return run.Tries == try+1 }).Runs[0]
		assert.Contains(t, run.Reason, "could not fetch origin/main")
		require.Equal(t, wait, run.Retry.Sub(o.now()))
		if try == 1 {
			require.NoError(t, os.Rename(origin+"-away", origin))
		}
		o.wake(run.Retry)
	}
	turn = o.claude.Turn()
	assert.Equal(t, upstream, o.Git(turn.Dir, "rev-parse", "HEAD"))
	turn.Finish("Nothing to do.")
	assert.Equal(t, task.RunUnchanged, o.ended().Runs[0].State)

	assert.Contains(t, o.Must("merge", "--dry-run", string(first.ID)), "main is 2 commits behind origin/main")
	o.Git(o.repo, "merge", "--ff-only", "origin/main")
	o.Must("merge", string(first.ID))
	assert.Equal(t, "tidy\nnewest\n", o.Read(o.repo, "a.txt")+o.Read(o.repo, "b.txt"))
}

func TestAConvoyGoesOnWithoutABrokenRepositoryUntilItsBudgetIsSpent(t *testing.T) {
	o := newOffice(t)
	second, broken := o.Repo("second"), o.Repo("broken")
	o.add("--repo", second, "--repo", broken, "--limit", "1", "--budget-usd", "0.04")
	require.NoError(t, os.RemoveAll(broken))
	o.nextHour()
	for _, want := range []string{"Tidy project", "Tidy second"} {
		turn := o.claude.Turn()
		assert.Equal(t, want, turn.Prompt)
		turn.Write("a.txt", "tidy\n")
		turn.Finish("Done.")
	}
	run := o.ended().Runs[0]
	assert.Equal(t, task.RunReady, run.State)
	assert.Contains(t, run.Reason, "broken was left out")
	assert.Equal(t, run.Convoy, o.tasks()[0].Convoy)

	assert.Contains(t, o.nextHour().Runs[0].Reason, "budget for this month is spent ($0.04 of $0.04)")
	held := o.Task("continue", "--detach", string(o.tasks()[0].ID), "More")
	o.Await(held.ID, func(t api.Task) bool { return t.Hold == task.HoldScheduleBudget })
	o.Must("schedule", "edit", "job", "--budget-usd", "1", "--repo", o.repo)
	assert.Equal(t, "More", o.claude.Turn().Prompt)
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
