package convoy_test

import (
	"context"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/internal/enginetest"
	"drover/convoy/task"
)

func status(f *enginetest.Fixture) api.Status {
	s, err := f.Status(f.Ctx)
	require.NoError(f.T, err)
	return s
}

func TestFourRunAtOnceAndTheRestStartInOrder(t *testing.T) {
	f := enginetest.New(t)
	var refs []task.Ref
	for range 6 {
		refs = append(refs, f.Start("Go"))
	}
	s := status(f)
	assert.Equal(t, []int{4, 4, 2}, []int{s.Slots, s.Busy, s.Queued})
	assert.Equal(t, "Waiting for one of 4 slots", f.Show(refs[4]).Activity)

	f.Work(refs[2], nil)
	f.Turn(refs[4])
	assert.Equal(t, task.Queued, f.Show(refs[5]).State)
	f.SetSlots(6)
	f.Turn(refs[5])
}

func TestARefusedSettingChangesNoOther(t *testing.T) {
	f := enginetest.New(t)
	before, err := f.Settings(f.Ctx)
	require.NoError(t, err)
	for cause, spoil := range map[string]func(*api.Settings){
		"from 1 to 64":    func(s *api.Settings) { s.Concurrency = 65 },
		"not a full path": func(s *api.Settings) { s.ExtraPath = []string{"odd place"} },
		"was not found":   func(s *api.Settings) { s.Editor = new("no-such-editor") },
	} {
		err := f.ChangeSettings(f.Ctx, func(s *api.Settings) error {
			s.Concurrency = 2
			*s.AllowUnconfined = true
			spoil(s)
			return nil
		})
		assert.ErrorContains(t, err, cause)
	}
	after, err := f.Settings(f.Ctx)
	require.NoError(t, err)
	assert.Equal(t, before, after)
	assert.Equal(t, 4, status(f).Slots)
}

func TestAClosingEngineInterruptsWhatRunsAndKeepsWhatWaits(t *testing.T) {
	f := enginetest.New(t)
	f.SetSlots(1)
	running := f.Start("Running")
	waiting := f.Start("Waiting")
	f.Turn(running).Write("a.txt", "partial\n")
	assert.ErrorContains(t, f.Retire(), "running 1 attempt")

	f.Restart()
	interrupted := f.Show(running)
	assert.Equal(t, task.Interrupted, interrupted.Reason)
	assert.Equal(t, 1, interrupted.Stat.Files)
	assert.Equal(t, 1, f.Work(waiting, nil).Attempts)
}

func TestAWatcherThatIsStuckHoldsNothingUpAndMissesNoOutcome(t *testing.T) {
	f := enginetest.New(t)
	updates := make(chan api.Update)
	ctx, cancel := context.WithCancel(f.Ctx)
	var watching sync.WaitGroup
	defer watching.Wait()
	defer cancel()
	watching.Go(func() {
		defer close(updates)
		_ = f.Watch(ctx, func(update api.Update) error {
			select {
			case updates <- update:
			case <-ctx.Done():
			}
			return nil
		})
	})
	assert.Equal(t, api.UpdateStatus, (<-updates).Kind)

	ref := f.Settled(nil)
	for update := range updates {
		if update.Task != nil && update.Task.ID == ref.ID && update.Task.State == task.Ready {
			return
		}
	}
	t.Fatal("the verdict was never sent")
}
