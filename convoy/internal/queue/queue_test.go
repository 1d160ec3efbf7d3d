package queue

import (
	"context"
	"fmt"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"drover/agents"
	"drover/convoy/api"
	"drover/convoy/internal/ledger"
	"drover/convoy/task"
	"drover/store"
)

var noon = time.Date(2030, 5, 1, 12, 0, 0, 0, time.Local)

// fixture is a queue over a real store, whose work runs until the test finishes it.
type fixture struct {
	*Queue
	t    require.TestingT
	home string

	mu        sync.Mutex
	now       time.Time
	finishing map[task.ID]chan struct{}
	runs      map[task.ID]int
}

func open(t require.TestingT, home string, slots int) (f *fixture, closeAll func()) {
	db, err := store.Open(home)
	require.NoError(t, err)
	f = &fixture{t: t, home: home, now: noon, finishing: map[task.ID]chan struct{}{}, runs: map[task.ID]int{}}
	f.Queue = &Queue{
		Store: db, Ledger: &ledger.Ledger{Store: db, Home: api.Home(home)}, Now: f.clock,
		EnvironmentHold: func(task.Task) Hold { return Hold{} }, ScheduleHold: func(string) Hold { return Hold{} },
		Turns: Worker{Run: f.work, Abandon: func(_ context.Context, t task.Task, _ agents.Halt) error { return f.become(t.ID, task.Stopped) }},
	}
	require.NoError(t, f.Open(slots))
	require.NoError(t, f.SetSettings(task.QueueSettings{}))
	return f, func() {
		f.Drain(agents.HaltInterrupt)()
		f.Close()
		require.NoError(t, db.Close())
	}
}

func newFixture(t *testing.T, slots int) *fixture {
	t.Parallel()
	f, closeAll := open(t, t.TempDir(), slots)
	t.Cleanup(closeAll)
	return f
}

func (f *fixture) clock() time.Time {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.now
}

func (f *fixture) pass(d time.Duration) {
	f.mu.Lock()
	f.now = f.now.Add(d)
	f.mu.Unlock()
	f.Dispatch()
}

func (f *fixture) work(ctx context.Context, id task.ID) error {
	f.mu.Lock()
	f.runs[id]++
	finishing := f.finishing[id]
	f.mu.Unlock()
	select {
	case <-finishing:
		return f.become(id, task.Ready)
	case <-ctx.Done():
		return f.become(id, task.Stopped)
	}
}

func (f *fixture) become(id task.ID, state task.State) error {
	_, err := f.Store.Advance(id, func(t *task.Task) (string, error) {
		t.State = state
		return "", nil
	})
	return err
}

// add stores a queued task of the agent claude in the project shop, and queues it.
func (f *fixture) add(id task.ID, changes ...func(*task.Task)) {
	t := task.Task{
		ID: id, State: task.Queued, Attempts: []task.Attempt{{Number: 1, Options: task.Options{Agent: "claude"}}},
		Workspaces: []task.Workspace{{Project: "shop", Repo: f.home, Worktree: filepath.Join(f.home, string(id))}},
	}
	for _, change := range changes {
		change(&t)
	}
	_, err := f.Store.AddTask(t, "Do it")
	require.NoError(f.t, err)
	f.mu.Lock()
	f.finishing[id] = make(chan struct{})
	f.mu.Unlock()
	f.Add(Key{Task: id})
}

func (f *fixture) slotOf(id task.ID) *slot {
	f.Queue.mu.Lock()
	defer f.Queue.mu.Unlock()
	return f.running[Key{Task: id}]
}

func (f *fixture) finish(id task.ID) {
	running := f.slotOf(id)
	require.NotNil(f.t, running, "%s is not running", id)
	f.mu.Lock()
	close(f.finishing[id])
	f.mu.Unlock()
	<-running.done
}

// holds returns why each task waits, or "running".
func (f *fixture) holds(ids ...task.ID) (all []task.Hold) {
	for _, id := range ids {
		hold := f.HoldOn(Key{Task: id}).Rule
		if f.slotOf(id) != nil {
			hold = running
		}
		all = append(all, hold)
	}
	return all
}

const running task.Hold = "running"

func checking(t *task.Task) { t.State = task.Checking }

func by(agent task.AgentID) func(*task.Task) { return func(t *task.Task) { t.Last().Agent = agent } }

func TestWorkStartsInOrderAndAMoveIsStored(t *testing.T) {
	f := newFixture(t, 1)
	for _, id := range []task.ID{"a", "b", "c"} {
		f.add(id)
	}
	assert.Equal(t, []task.Hold{running, task.HoldSlots, task.HoldSlots}, f.holds("a", "b", "c"))
	require.NoError(t, f.MoveTask(task.Ref{ID: "c"}, api.Move{Before: "b"}))
	require.ErrorContains(t, f.MoveTask(task.Ref{ID: "a"}, api.Move{}), "not in the queue")
	stored, err := f.Store.Queue()
	require.NoError(t, err)
	assert.Equal(t, []task.ID{"c", "b"}, stored.Order)
	f.finish("a")
	assert.Equal(t, []task.Hold{task.HoldSlots, running}, f.holds("b", "c"))
}

func TestChecksTakeASlotAheadOfTurnsAndNoPauseHoldsThem(t *testing.T) {
	f := newFixture(t, 1)
	f.add("first")
	f.add("turn")
	f.add("check1", checking)
	f.add("check2", checking)
	assert.Equal(t, []task.ID{"turn"}, f.Status().Order)
	f.finish("first")
	assert.Equal(t, []task.Hold{task.HoldSlots, running, task.HoldSlots}, f.holds("turn", "check1", "check2"))
	require.NoError(t, f.Pause())
	f.finish("check1")
	assert.Equal(t, []task.Hold{task.HoldPaused, running}, f.holds("turn", "check2"))
}

func TestATrialHoldsASlotUntilItIsReleased(t *testing.T) {
	f := newFixture(t, 1)
	merging := task.Task{ID: "merging", Attempts: []task.Attempt{{}}, Workspaces: []task.Workspace{{}}}
	release, err := f.TakeSlot(t.Context(), merging)
	require.NoError(t, err)
	f.add("a")
	assert.Equal(t, []task.Hold{task.HoldSlots}, f.holds("a"))
	release()
	assert.Equal(t, []task.Hold{running}, f.holds("a"))

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = f.TakeSlot(cancelled, merging)
	require.ErrorIs(t, err, context.Canceled)
	_, _, waiting, _ := f.Use()
	assert.Zero(t, waiting)
}

func TestAHeldTaskHoldsUpNoOther(t *testing.T) {
	f := newFixture(t, 4)
	require.NoError(t, f.SetSettings(task.QueueSettings{PerAgent: 1}))
	f.add("a")
	f.add("same-agent")
	f.add("follower", by("pi"), func(t *task.Task) { t.After.Task, t.Floating = "a", true })
	f.add("other", by("codex"))
	assert.Equal(t, []task.Hold{task.HoldAgentLimit, task.HoldAfter, running}, f.holds("same-agent", "follower", "other"))
	require.NoError(t, f.Stop(t.Context(), "a"))
	assert.Equal(t, []task.Hold{running, task.HoldAfterFailed}, f.holds("same-agent", "follower"))
}

func TestATaskNeverStartsHalfEdited(t *testing.T) {
	f := newFixture(t, 1)
	f.add("a")
	f.add("b")
	waiting, end := f.BeginEdit("b")
	assert.True(t, waiting)
	f.finish("a")
	assert.Nil(t, f.slotOf("b"))
	end()
	assert.Equal(t, []task.Hold{running}, f.holds("b"))
	waiting, end = f.BeginEdit("b")
	end()
	assert.False(t, waiting)
}

func TestOnlyASubtaskBorrowsTheSlotOfAParentThatWaits(t *testing.T) {
	f := newFixture(t, 1)
	f.add("parent")
	f.add("stranger")
	f.add("child", func(t *task.Task) { t.Parent = "parent" })
	takeBack := f.LendSlot("parent")
	assert.Equal(t, []task.Hold{task.HoldSlots, running}, f.holds("stranger", "child"))
	busy, _, _, _ := f.Use()
	assert.Equal(t, 1, busy)
	takeBack()
	assert.False(t, f.LendsSlot("parent"))
}

func TestAUsageLimitPausesOneLoginForLongerEachTime(t *testing.T) {
	f := newFixture(t, 4)
	limited := &task.Attempt{Options: task.Options{Agent: "claude"}}
	meetLimit := func() time.Duration {
		require.NoError(t, f.NoteVerdict(taskOf(limited), task.Verdict{State: task.NeedsAttention, Reason: task.Quota}))
		return f.Status().QuotaPauses[0].Until.Sub(f.clock())
	}
	assert.Equal(t, 30*time.Minute, meetLimit())
	assert.Equal(t, 30*time.Minute, meetLimit(), "turns that ran together are one strike")
	f.add("a")
	f.add("other", by("codex"))
	assert.Equal(t, []task.Hold{task.HoldQuota, running}, f.holds("a", "other"))
	assert.True(t, f.Status().Pending, "the engine must stay for it")

	f.pass(30 * time.Minute)
	assert.Equal(t, []task.Hold{running}, f.holds("a"))
	assert.Equal(t, time.Hour, meetLimit())

	limited.Started = time.Now().Add(time.Second)
	require.NoError(t, f.NoteVerdict(taskOf(limited), task.Verdict{State: task.Ready}))
	assert.Empty(t, f.Status().QuotaPauses)
}

func TestATurnWaitsForRoomOnItsRepositorysDiskToo(t *testing.T) {
	e := &entry{task: task.Task{Workspaces: []task.Workspace{{Repo: "/code/shop", Worktree: "/data/trees/a"}}}}
	free := func(trees, repo int64) Hold {
		r := round{minFreeMB: func() int { return 250 }, room: room{disk: map[string]*int64{filepath.FromSlash("/data/trees"): &trees, "/code/shop": &repo}}}
		return r.disk(e)
	}
	assert.Zero(t, free(250e6, 250e6))
	assert.Contains(t, free(1e9, 1e6).Why, "/code/shop")
	assert.Equal(t, task.HoldDisk, free(1e6, 1e9).Rule)
}

func TestNoLimitIsPassedAndNoTurnIsLostOrRunTwice(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		slots, perAgent := rapid.IntRange(1, 3).Draw(rt, "slots"), rapid.IntRange(1, 3).Draw(rt, "per agent")
		f, closeAll := open(rt, t.TempDir(), slots)
		defer closeAll()
		require.NoError(rt, f.SetSettings(task.QueueSettings{PerAgent: perAgent}))
		agentOf, stopped := map[task.ID]task.AgentID{}, map[task.ID]bool{}
		var ids []task.ID
		finishOne := func() bool {
			for _, id := range ids {
				if f.slotOf(id) != nil {
					f.finish(id)
					return true
				}
			}
			return false
		}
		rt.Repeat(map[string]func(*rapid.T){
			"add": func(rt *rapid.T) {
				id := task.ID(fmt.Sprintf("t%03d", len(ids)))
				ids = append(ids, id)
				agentOf[id] = rapid.SampledFrom([]task.AgentID{"claude", "codex"}).Draw(rt, "agent")
				f.add(id, by(agentOf[id]))
			},
			"finish": func(*rapid.T) { finishOne() },
			"pause":  func(rt *rapid.T) { require.NoError(rt, f.Pause()) },
			"resume": func(rt *rapid.T) { require.NoError(rt, f.Resume()) },
			"stop": func(rt *rapid.T) {
				if len(ids) > 0 {
					id := rapid.SampledFrom(ids).Draw(rt, "task")
					stopped[id] = true
					require.NoError(rt, f.Stop(t.Context(), id))
				}
			},
			"": func(rt *rapid.T) {
				using := map[task.AgentID]int{}
				for _, id := range ids {
					if f.slotOf(id) != nil {
						using[agentOf[id]]++
					}
				}
				assert.LessOrEqual(rt, using["claude"]+using["codex"], slots)
				assert.LessOrEqual(rt, max(using["claude"], using["codex"]), perAgent)
			},
		})
		require.NoError(rt, f.Resume())
		for finishOne() {
		}
		for _, id := range ids {
			assert.True(rt, f.runs[id] == 1 || stopped[id] && f.runs[id] == 0, "%s ran %d times", id, f.runs[id])
		}
	})
}
