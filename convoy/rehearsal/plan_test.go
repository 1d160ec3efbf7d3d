package rehearsal_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/rehearsal"
	"drover/convoy/task"
)

var evening = time.Date(2026, 1, 1, 20, 0, 0, 0, time.UTC)

// world holds ready tasks of the project shop, whose main is at the commit "main".
type world struct{ rehearsal.Facts }

func newWorld(ids ...task.ID) *world {
	w := &world{rehearsal.Facts{Tips: map[rehearsal.Target]rehearsal.Tip{{Project: "shop", Branch: "main"}: {Commit: "main"}}}}
	for i, id := range ids {
		w.Open = append(w.Open, task.Task{
			ID: id, Title: string(id), State: task.Ready, Autopilot: &task.Autopilot{},
			Attempts:   []task.Attempt{{Number: 1, Started: evening, Ended: evening.Add(time.Duration(i))}},
			Workspaces: []task.Workspace{{Project: "shop", Target: "main", Stat: task.Stat{Files: 1}}},
		})
	}
	return w
}

// passAll lets every try pass, and returns the tasks that were tried.
func (w *world) passAll() (tried []task.ID) {
	for {
		jobs := rehearsal.Make(w.Facts).Jobs
		if len(jobs) == 0 {
			return tried
		}
		job := jobs[0]
		tried = append(tried, job.Task.ID)
		placed := time.Now()
		if job.KeepsPlace {
			placed = job.Task.Rehearsal.Placed
		}
		w.task(job.Task.ID).Rehearsal = &task.Rehearsal{
			Outcome: task.RehearsalPassed, Onto: job.Onto, Commits: []string{job.Onto[0] + "+" + string(job.Task.ID)}, Placed: placed,
		}
	}
}

func (w *world) task(id task.ID) *task.Task {
	for i := range w.Open {
		if w.Open[i].ID == id {
			return &w.Open[i]
		}
	}
	return nil
}

func (w *world) lines() (lines []string) {
	for _, line := range rehearsal.Make(w.Facts).Lines {
		lines = append(lines, fmt.Sprint(line.Task.ID, " ", line.Standing))
	}
	return lines
}

func TestNothingAfterAChangeCountsAsPassed(t *testing.T) {
	w := newWorld("a", "b", "c")
	require.Equal(t, []task.ID{"a", "b", "c"}, w.passAll())
	w.Known = map[task.ID]rehearsal.Known{"b": {Premise: "edited"}}
	assert.Equal(t, []string{"a passed", "b pending", "c pending"}, w.lines())
}

func TestAFurtherTurnGivesUpATasksPlace(t *testing.T) {
	w := newWorld("a", "b")
	w.passAll()
	w.task("a").Last().Started = time.Now().Add(time.Nanosecond)
	w.task("a").Rehearsal.Premise = "the turn before"
	assert.Equal(t, task.ID("b"), rehearsal.Make(w.Facts).Jobs[0].Task.ID)
}

func TestWorkFromASandboxNeverComesBeforeATaskWithout(t *testing.T) {
	w := newWorld("confined", "free")
	w.task("confined").Workspaces[0].Confined = true
	w.passAll()
	assert.Equal(t, []string{"main"}, w.task("free").Rehearsal.Onto)
	assert.Equal(t, []string{"free passed", "confined passed"}, w.lines())

	failed := task.Check{Execution: task.Execution{Outcome: task.OutcomeFailed}}
	w.task("free").Rehearsal = &task.Rehearsal{Outcome: task.RehearsalFailed, Onto: []string{"main"}, Failure: &task.Trial{Checks: []task.Check{failed}}}
	w.task("confined").Rehearsal.Onto = []string{"main"}
	lines := rehearsal.Make(w.Facts).Lines
	require.Equal(t, rehearsal.Passed, lines[0].Standing)
	assert.Equal(t, []string{"main"}, lines[1].Repair.Onto, "nor in a repair that the user asks for")
}

func TestOnlyTheChosenTaskOfARaceIsRehearsed(t *testing.T) {
	w := newWorld("a", "b")
	w.task("a").Convoy = "race"
	w.task("b").Convoy = "race"
	assert.Equal(t, []string{"a race", "b race"}, w.lines())
	w.task("b").Inclusion = task.Included
	assert.Equal(t, []task.ID{"b"}, w.passAll())
	w.task("a").Inclusion = task.Included
	assert.Equal(t, []string{"a race", "b race"}, w.lines())
}

func TestAFailureThatWasGivenUpIsNotTriedOnEveryLaterTask(t *testing.T) {
	w := newWorld("stuck", "later")
	failed := task.Check{Execution: task.Execution{Command: "make test", Outcome: task.OutcomeFailed}}
	w.task("stuck").Rehearsal = &task.Rehearsal{Outcome: task.RehearsalFailed, Onto: []string{"main"}, Failure: &task.Trial{Checks: []task.Check{failed}}}
	w.task("later").Rehearsal = &task.Rehearsal{Outcome: task.RehearsalPassed, Onto: []string{"main"}, Commits: []string{"later"}, Placed: time.Now()}
	assert.Equal(t, []string{"later passed", "stuck needs_user"}, w.lines())
	assert.Equal(t, task.StepHandOver, rehearsal.Make(w.Facts).Jobs[0].Step.Kind)

	w.Tips[rehearsal.Target{Project: "shop", Branch: "main"}] = rehearsal.Tip{Commit: "moved"}
	assert.Equal(t, []string{"later pending", "stuck pending"}, w.lines())
}

func TestATaskWithNoChecksStillNeedsTheUserWhileItsTargetMoves(t *testing.T) {
	w := newWorld("a")
	w.task("a").Rehearsal = &task.Rehearsal{Outcome: task.RehearsalUnchecked, Onto: []string{"an older main"}}
	assert.Equal(t, []string{"a unchecked"}, w.lines())
	assert.Equal(t, []task.ID{"a"}, w.passAll(), "the new commits may have brought checks")
}
