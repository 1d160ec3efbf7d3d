package schedules_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/internal/enginetest"
	"drover/convoy/task"
	"drover/store"
)

// hourly is a fixture with the hourly schedule "job".
type hourly struct{ *enginetest.Fixture }

func newHourly(t *testing.T) hourly {
	f := enginetest.New(t)
	// Attempts end by the real clock, and must fall in this clock's month or after it.
	f.Restart(func() { f.SetClock(time.Date(2020, 3, 2, 0, 30, 0, 0, time.UTC)) })
	return hourly{f}
}

func (h hourly) plan() task.Plan {
	return task.Plan{Name: "job", Cron: "0 * * * *", Zone: "UTC", Prompt: "Tidy {{project}}", Repos: []string{h.Repo}, Agents: []task.Options{{Agent: "claude"}}}
}

func (h hourly) add(plan task.Plan) api.Schedule {
	added, err := h.Schedules.AddSchedule(h.Ctx, plan)
	require.NoError(h.T, err)
	return added
}

func (h hourly) job() api.Schedule {
	s, err := h.Schedules.Schedule(h.Ctx, "job")
	require.NoError(h.T, err)
	return s
}

// wake sleeps until a minute before a moment, and stays awake up to it.
func (h hourly) wake(at time.Time) api.Schedule {
	h.SetClock(at.Add(-time.Minute))
	h.job()
	h.SetClock(at)
	return h.job()
}

func (h hourly) nextHour() api.Schedule { return h.wake(h.Now().Truncate(time.Hour).Add(time.Hour)) }

// await returns the schedule once its newest run meets a condition.
func (h hourly) await(met func(task.Run) bool) api.Schedule {
	changes, unsubscribe := h.Ledger.Feed.Subscribe()
	defer unsubscribe()
	for {
		s := h.job()
		if len(s.Runs) > 0 && met(s.Runs[0]) {
			return s
		}
		require.NoError(h.T, h.Ledger.Feed.NextStored(h.Ctx, changes), "%+v", s.Runs)
	}
}

func (h hourly) ended() api.Schedule {
	return h.await(func(run task.Run) bool { return !run.State.Live() })
}

func states(s api.Schedule) (all []task.RunState) {
	for _, run := range s.Runs {
		all = append(all, run.State)
	}
	return all
}

func TestARunNeitherOverlapsNorRepeats(t *testing.T) {
	h := newHourly(t)
	plan := h.plan()
	plan.FileUnchanged = true
	added := h.add(plan)

	h.wake(added.Next[0])
	turn := h.AnyTurn()
	assert.Equal(t, "Tidy shop", turn.Prompt)
	assert.Equal(t, "The run before was still going.", h.nextHour().Runs[0].Reason)
	assert.ErrorContains(t, h.Refusal(h.Schedules.RunSchedule(h.Ctx, "job")), "still going")
	turn.Finish("Nothing to do.")
	filed := h.Await(turn.Ref(), func(t api.Task) bool { return t.State == task.Discarded })
	assert.Equal(t, added.ID, filed.Schedule)
	assert.Equal(t, "Nothing to do.", filed.Result)

	h.Restart(func() { h.SetClock(added.Next[0].Add(-10 * time.Minute)) })
	assert.Equal(t, added.Next[2], h.job().Next[0], "with the clock set back, the two that were dealt with are not offered")
	h.nextHour()
	assert.Equal(t, []task.RunState{task.RunSkipped, task.RunUnchanged}, states(h.nextHour()))

	h.Restart(func() { h.SetClock(added.Next[4].Add(30 * time.Minute)) })
	turn = h.AnyTurn()
	turn.Write("a.txt", "tidy\n")
	turn.Finish("Done.")
	s := h.ended()
	assert.Equal(t, []task.RunState{task.RunReady, task.RunMissed, task.RunSkipped, task.RunUnchanged}, states(s))
	assert.True(t, s.Runs[0].Late)
	assert.Equal(t, "2 runs. Drover was not running.", s.Runs[1].Remark())
	assert.Equal(t, task.Ready, h.Show(turn.Ref()).State)
	assert.Len(t, h.All(), 2)
}

func TestACrashAroundTheStartLeavesOneTask(t *testing.T) {
	h := newHourly(t)
	id := h.add(h.plan()).ID
	// recordRun leaves the store as an engine does that dies once it has recorded the run.
	recordRun := func() {
		db, err := store.Open(h.Home.Private())
		require.NoError(t, err)
		s, err := db.Schedule(id)
		require.NoError(t, err)
		s.Runs = []task.Run{{Number: 1, Count: 1, State: task.RunStarting, Task: "0badc0de"}}
		require.NoError(t, db.PutSchedule(s))
		require.NoError(t, db.Close())
	}
	h.Restart(recordRun)
	h.AnyTurn().Finish("Done.")
	h.ended()

	h.Restart(recordRun)
	assert.Equal(t, []task.RunState{task.RunUnchanged}, states(h.ended()))
	tasks := h.All()
	require.Len(t, tasks, 1)
	assert.Equal(t, task.ID("0badc0de"), tasks[0].ID)
	assert.Equal(t, 1, tasks[0].Attempts)
}

func TestThreeFailuresInARowPauseIt(t *testing.T) {
	h := newHourly(t)
	h.add(h.plan())
	h.nextHour()
	h.AnyTurn().Fail(task.Protocol)
	assert.Equal(t, 1, h.ended().Failures)
	h.nextHour()
	h.AnyTurn().Finish("Done.")
	assert.Zero(t, h.ended().Failures)

	require.NoError(t, os.Rename(h.Repo, h.Repo+"-away"))
	for range 3 {
		require.False(t, h.job().Paused)
		h.nextHour()
		h.ended()
	}
	paused := h.nextHour()
	assert.Len(t, paused.Runs, 5)
	assert.Contains(t, paused.Trouble, "Paused after 3 failed runs in a row")
	status, err := h.Status(h.Ctx)
	require.NoError(t, err)
	assert.Zero(t, status.Schedules)
	assert.Equal(t, 1, status.SchedulesInTrouble)

	h.OK(h.Schedules.ResumeSchedule(h.Ctx, "JOB"))
	resumed := h.job()
	assert.False(t, resumed.Paused)
	assert.Empty(t, resumed.Trouble)
	assert.Len(t, resumed.Runs, 5, "nothing is caught up")
}

func TestAFreshBaseAndOnlyWhenItChanged(t *testing.T) {
	h := newHourly(t)
	origin := h.Repo
	h.Repo = filepath.Join(h.Dir, "clone")
	h.Git(h.Dir, "clone", origin, h.Repo)
	local := h.Git(h.Repo, "rev-parse", "main")
	plan := h.plan()
	plan.Fetch = true
	plan.IfChanged = true
	h.add(plan)
	advance := func(text string) string {
		h.Commit(origin, enginetest.Files{"b.txt": text})
		return h.Git(origin, "rev-parse", "HEAD")
	}

	upstream := advance("newer\n")
	h.nextHour()
	turn := h.AnyTurn()
	assert.Equal(t, upstream, h.Git(turn.Worktree, "rev-parse", "HEAD"))
	turn.Write("a.txt", "tidy\n")
	first := turn.Finish("Done.")
	assert.Equal(t, "main", first.Target)
	assert.Equal(t, 1, first.Stat.Files, "what was fetched is not the task's change")
	assert.Equal(t, local, h.Git(h.Repo, "rev-parse", "main"))
	for range 2 {
		h.nextHour()
		h.ended()
	}
	assert.Equal(t, "2 runs. The base had not changed.", h.job().Runs[0].Remark())

	upstream = advance("newest\n")
	require.NoError(t, os.Rename(origin, origin+"-away"))
	h.nextHour()
	for try, wait := range []time.Duration{30 * time.Second, 2 * time.Minute} {
		run := h.await(func(run task.Run) bool { return run.Tries == try+1 }).Runs[0]
		assert.Contains(t, run.Reason, "could not fetch origin/main")
		require.Equal(t, wait, run.Retry.Sub(h.Now()))
		if try == 1 {
			require.NoError(t, os.Rename(origin+"-away", origin))
		}
		h.wake(run.Retry)
	}
	turn = h.AnyTurn()
	assert.Equal(t, upstream, h.Git(turn.Worktree, "rev-parse", "HEAD"))
	turn.Finish("Nothing to do.")
	assert.Equal(t, task.RunUnchanged, h.ended().Runs[0].State)

	preview, err := h.Land.PreviewMerge(h.Ctx, first.ID.Whole(), api.Merge{})
	require.NoError(t, err)
	assert.Equal(t, 2, preview.BehindRemote)
	h.Git(h.Repo, "merge", "--ff-only", "origin/main")
	h.OK(h.Land.Merge(h.Ctx, first.ID.Whole(), api.Merge{}))
	assert.Equal(t, "tidy\nnewest\n", h.Read(h.Repo, "a.txt")+h.Read(h.Repo, "b.txt"))
}

func TestAConvoyGoesOnWithoutABrokenRepositoryUntilItsBudgetIsSpent(t *testing.T) {
	h := newHourly(t)
	plan := h.plan()
	plan.Repos = []string{h.Repo, h.NewRepo("second"), h.NewRepo("broken")}
	plan.Limit = 1
	plan.Budget.CostUSD = 0.04
	h.add(plan)
	require.NoError(t, os.RemoveAll(plan.Repos[2]))

	h.nextHour()
	var last api.Task
	for _, want := range []string{"Tidy shop", "Tidy second"} {
		turn := h.AnyTurn()
		assert.Equal(t, want, turn.Prompt)
		turn.Write("a.txt", "tidy\n")
		last = turn.Finish("Done.")
	}
	run := h.ended().Runs[0]
	assert.Equal(t, task.RunReady, run.State)
	assert.Contains(t, run.Reason, "broken was left out")
	assert.Equal(t, run.Convoy, last.Convoy)

	assert.Contains(t, h.nextHour().Runs[0].Reason, "budget for this month is spent ($0.04 of $0.04)")
	h.Continue(last.ID.Whole())
	h.Held(last.ID.Whole(), task.HoldScheduleBudget)
	h.OK(h.Schedules.SetSchedule(h.Ctx, "job", h.plan()))
	assert.Equal(t, "Go on", h.AnyTurn().Prompt)
}

func TestAPlanThatCouldNotRunIsRefusedWhenItIsAdded(t *testing.T) {
	h := newHourly(t)
	for cause, spoil := range map[string]func(*task.Plan){
		"not a cron rule":        func(p *task.Plan) { p.Cron = "61 * * * *" },
		"no project":             func(p *task.Plan) { p.Repos = nil },
		"empty":                  func(p *task.Plan) { p.Prompt = " " },
		"follows no remote":      func(p *task.Plan) { p.Fetch = true },
		"no branch":              func(p *task.Plan) { p.Base = "nowhere" },
		"budget must":            func(p *task.Plan) { p.Budget.CostUSD = -1 },
		"full_unconfined is off": func(p *task.Plan) { p.Agents[0].Mode = task.ModeFullUnconfined },
	} {
		plan := h.plan()
		spoil(&plan)
		assert.ErrorContains(t, h.Refusal(h.Schedules.AddSchedule(h.Ctx, plan)), cause)
	}
	all, err := h.Schedules.Schedules(h.Ctx)
	require.NoError(t, err)
	assert.Empty(t, all)
}

func TestACopyIsPausedAndARestoredScheduleOwesNothing(t *testing.T) {
	h := newHourly(t)
	added := h.add(h.plan())
	copied, err := h.Schedules.DuplicateSchedule(h.Ctx, added.ID[:7])
	require.NoError(t, err)
	assert.Equal(t, "job copy", copied.Name)
	assert.True(t, copied.Paused)
	assert.ErrorContains(t, h.Refusal(h.Schedules.SetSchedule(h.Ctx, copied.ID, h.plan())), "already a schedule")

	h.OK(h.Schedules.RemoveSchedule(h.Ctx, "job"))
	assert.Equal(t, task.CodeNotFound, h.Refusal(h.Schedules.RunSchedule(h.Ctx, "job")).Code)
	h.SetClock(h.Now().Add(5 * time.Hour))
	h.OK(h.Schedules.RestoreSchedule(h.Ctx, added.ID))
	assert.Equal(t, added.ID, h.job().ID)
	assert.Empty(t, h.job().Runs)
	assert.Equal(t, task.CodeNotFound, h.Refusal(h.Schedules.RestoreSchedule(h.Ctx, added.ID)).Code)
}
