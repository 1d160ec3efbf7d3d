package queue_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
)

func TestAnEditedAndReorderedQueueSurvivesACrash(t *testing.T) {
	y := newYard(t)
	engine := y.Serve()
	y.Must("queue", "set", "--limit", "1")
	y.Must("queue", "pause")
	first, cancelled, last, draft := y.start("First"), y.start("Never"), y.start("Last"), y.start("Draft", "--draft")
	y.Must("queue", "move", last)
	y.Must("queue", "edit", first, "Reworded", "--model", "small")
	y.Must("queue", "cancel", cancelled)
	y.Refuses("not in the queue", "queue", "move", draft)
	y.Refuses("no agent", "queue", "edit", first, "Lost", "--agent", "nobody")
	y.Must("discard", draft)
	assert.Equal(t, task.Draft, y.Task("restore", draft).State)

	y.Crash(engine)
	assert.Equal(t, []task.ID{task.ID(last), task.ID(first)}, y.queue().Order)
	y.held(first, task.HoldPaused, "paused")
	assert.False(t, y.queue().Pending, "nothing will start unasked")
	events := y.Events(task.ID(first))
	require.Len(t, events, 1)
	assert.Equal(t, "Reworded", events[0].Text)

	y.Must("queue", "resume")
	turn := y.turn("Last")
	y.Refuses("left the queue", "queue", "edit", last, "Too late")
	y.Git(y.repo, "commit", "--allow-empty", "-m", "Newer")
	y.Must("queue", "add", draft)
	turn.Finish("Done.")
	turn = y.turn("Reworded")
	assert.Equal(t, "small", turn.Flag("--model"))
	turn.Finish("Done.")
	assert.Equal(t, "Newer", y.Git(y.turn("Draft").Dir, "log", "-1", "--format=%s"), "a draft starts from its base as it is then")
	y.settled(cancelled, task.Stopped)
}

func TestEachLimitHoldsOnlyWhatItCovers(t *testing.T) {
	y := newYard(t)
	y.serve()
	y.Refuses("above zero", "queue", "set", "--per-agent", "-1")
	y.Must("queue", "set", "--agent", "claude", "--limit", "1", "--per-project", "1")
	running := y.start("One")
	turn := y.turn("One")
	sameAgent := y.start("Two")
	y.held(sameAgent, task.HoldAgentLimit, "claude, which runs 1 at once")
	sameProject := string(y.Start("agy", y.repo, "Three").ID)
	y.held(sameProject, task.HoldProjectLimit, "project, which runs 1 at once")
	y.Must("stop", sameProject)
	passing := y.Start("agy", y.Repo("other"), "Four").ID
	y.agy.Turn().Finish("Done.")
	y.settled(string(passing), task.Ready)

	y.Must("queue", "set", "--min-free-memory-mb", "2000000000")
	y.held(sameAgent, task.HoldMemory, "memory")
	y.Must("queue", "set", "--review-limit", "2")
	turn.Finish("Done.")
	y.settled(running, task.Ready)
	y.held(sameAgent, task.HoldReview, "at most 2 results")
	y.Must("discard", running)
	// Memory is still short, but nothing else runs.
	y.turn("Two")
}

func TestAFollowerStartsFromItsPredecessorsResult(t *testing.T) {
	for _, order := range []string{"predecessor first", "follower first"} {
		t.Run(order, func(t *testing.T) {
			y := newYard(t)
			y.serve()
			first := y.start("First")
			second := string(y.Task("run", "--detach", "--agent", "claude", "--after", first[:6], "Second").ID)
			third := y.start("Third", "--after", second, "--once-merged")
			y.held(second, task.HoldAfter, first)
			turn := y.turn("First")
			turn.Write("a.txt", "one\n")
			turn.Write("new.txt", "new\n")
			turn.Finish("Done.")
			turn = y.turn("Second")
			assert.Equal(t, "one\n", y.Read(turn.Dir, "a.txt"))
			turn.Write("a.txt", "two\n")
			turn.Finish("Done.")
			assert.Equal(t, 1, y.settled(second, task.Ready).Stat.Files, "its review shows only its own work")
			y.held(third, task.HoldAfter, "to be merged")

			if order == "predecessor first" {
				y.Must("merge", first)
				y.Must("merge", second)
			} else {
				assert.Contains(t, y.Drover("merge", second).Stderr, "work of task "+first)
				assert.Contains(t, y.Drover("merge", first).Stderr, "already in main")
			}
			assert.Equal(t, "two\nnew\n", y.Read(y.repo, "a.txt")+y.Read(y.repo, "new.txt"))
			y.settled(first, task.Merged)
			assert.Equal(t, y.Git(y.repo, "rev-parse", "main"), y.Git(y.turn("Third").Dir, "rev-parse", "HEAD"))
		})
	}
}

func TestAFailedPredecessorHoldsAndACycleIsRefused(t *testing.T) {
	y := newYard(t)
	y.serve()
	first := y.start("First", "--draft")
	second := y.start("Second", "--after", first)
	third := y.start("Third", "--after", second)
	y.Refuses("cycle", "queue", "edit", first, "--after", third)
	y.Refuses("cycle", "queue", "edit", first, "--after", first)
	y.Refuses("no task", "run", "--agent", "claude", "--after", "nothing", "Go")
	y.Refuses("takes no base", "run", "--agent", "claude", "--after", first, "--base", "main", "Go")

	y.Must("queue", "add", first)
	y.turn("First").Exit(1)
	y.held(second, task.HoldAfterFailed, "“First” (task "+first+"), which it follows, needs attention")
	y.held(third, task.HoldAfter, second)
	y.Must("continue", "--detach", first, "Again")
	y.turn("Again").Finish("Done.")
	y.turn("Second")
}
