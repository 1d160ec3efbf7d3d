package ledger

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
	"drover/store"
)

// fixture is a ledger over a real store, which notes each task that it hands to the queue.
type fixture struct {
	*Ledger
	t       *testing.T
	waiting []task.ID
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	db, err := store.Open(t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	f := &fixture{t: t}
	f.Ledger = &Ledger{Store: db, OnWaiting: func(id task.ID) { f.waiting = append(f.waiting, id) }}
	return f
}

func (f *fixture) add(id task.ID, state task.State, follows task.ID, weakened ...task.Weakening) task.Task {
	w := task.Workspace{Project: "shop", BaseCommit: "start of " + string(id)}
	w.Weakened = weakened
	t := task.Task{ID: id, State: state, Attempts: []task.Attempt{{Number: 1}}, Workspaces: []task.Workspace{w}}
	t.After.Task = follows
	t, err := f.Add(t, "Fix it")
	require.NoError(f.t, err)
	return t
}

func (f *fixture) change(id task.ID, change func(*task.Task)) task.Task {
	t, err := f.Update(id, func(t *task.Task) error {
		change(t)
		return nil
	})
	require.NoError(f.t, err)
	return t
}

func TestTheQueueHearsOnceOfEachTaskThatComesToWait(t *testing.T) {
	f := newFixture(t)
	f.add("aaaa0001", task.Draft, "")
	assert.Empty(t, f.waiting)

	for _, step := range []struct {
		state task.State
		heard int
	}{
		{task.Queued, 1}, {task.Queued, 1}, {task.Running, 1},
		// The checks at the end of a turn run in that turn's slot. Later ones need their own.
		{task.Checking, 1}, {task.Ready, 1}, {task.Checking, 2},
	} {
		f.change("aaaa0001", func(t *task.Task) { t.State = step.state })
		assert.Len(t, f.waiting, step.heard, step.state)
	}
}

func TestARefusedTurnIsNeitherStoredNorQueued(t *testing.T) {
	f := newFixture(t)
	f.add("aaaa0001", task.Ready, "")
	refusal := errors.New("not now")
	addTurn := func(err error) Change {
		return func(t *task.Task) (string, error) {
			t.State = task.Queued
			t.Attempts = append(t.Attempts, task.Attempt{Number: 2})
			return "Go on", err
		}
	}
	_, err := f.NextTurn("aaaa0001", addTurn(refusal))
	assert.Equal(t, refusal, err)
	assert.Empty(t, f.waiting)

	stored, err := f.NextTurn("aaaa0001", addTurn(nil))
	require.NoError(t, err)
	assert.Len(t, stored.Attempts, 2)
	assert.Equal(t, []task.ID{"aaaa0001"}, f.waiting)
	prompt, err := f.Store.Prompt("aaaa0001", 2)
	require.NoError(t, err)
	assert.Equal(t, "Go on", prompt)
}

func TestAClaimKeepsOthersOffOnlyThatTask(t *testing.T) {
	f := newFixture(t)
	f.add("aaaa0001", task.Ready, "")
	f.add("bbbb0002", task.Ready, "")
	_, release, err := f.Claim(t.Context(), task.Ref{ID: "aaaa"})
	require.NoError(t, err)

	impatient, cancel := context.WithCancel(t.Context())
	cancel()
	_, _, err = f.Claim(impatient, task.Ref{ID: "aaaa0001"})
	assert.ErrorIs(t, err, context.Canceled)
	_, _, err = f.Claim(impatient, task.Ref{ID: "bbbb0002"})
	assert.NoError(t, err)

	release()
	_, _, err = f.Claim(impatient, task.Ref{ID: "aaaa0001"})
	assert.NoError(t, err)
}

func TestASlowSubscriberGetsAllChangesAtOnce(t *testing.T) {
	f := newFixture(t)
	news, unsubscribe := f.Feed.Subscribe()
	defer unsubscribe()
	f.add("aaaa0001", task.Ready, "")
	f.Feed.OutputGrew("bbbb0002")

	changed, err := f.Feed.Next(t.Context(), news)
	require.NoError(t, err)
	assert.Equal(t, Changes{Tasks: map[task.ID]bool{"aaaa0001": true, "bbbb0002": true}, Status: true}, changed)
}

func TestAFollowerIsHeldUntilItsPredecessorIsLookedAtOrMerged(t *testing.T) {
	f := newFixture(t)
	f.add("aaaa0001", task.Ready, "", task.Weakening{ID: "first"}, task.Weakening{ID: "second"})
	f.add("bbbb0002", task.Ready, "aaaa0001")
	last := f.add("cccc0003", task.Ready, "bbbb0002")
	under := f.Underlying(last, "shop")
	require.Len(t, under, 2)
	assert.Equal(t, []task.ID{"bbbb0002", "aaaa0001"}, []task.ID{under[0].ID, under[1].ID})
	assert.Len(t, f.Held(last), 2)

	f.change("aaaa0001", func(t *task.Task) { t.Workspaces[0].Accept("first") })
	assert.Equal(t, []task.Weakening{{ID: "second", Task: "aaaa0001"}}, f.Held(last))

	f.change("aaaa0001", func(t *task.Task) { t.State = task.Merged })
	assert.Empty(t, f.Held(last))
}
