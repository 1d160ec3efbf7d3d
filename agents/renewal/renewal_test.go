package renewal

import (
	"context"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func begin(t *testing.T, signs Signs) *Watch {
	w, err := Begin(t.Context(), signs)
	require.NoError(t, err)
	t.Cleanup(w.Close)
	return w
}

func waited(w *Watch) time.Duration {
	began := time.Now()
	w.Wait(nil)
	return time.Since(began).Round(time.Second)
}

func TestWaitLastsWhileTheLockIsHeld(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		lock := filepath.Join(t.TempDir(), "lock")
		w := begin(t, Signs{Lock: lock})
		assert.Zero(t, waited(w))
		take := func(touched time.Time) {
			require.NoError(t, os.MkdirAll(lock, 0o700))
			require.NoError(t, os.Chtimes(lock, touched, touched))
		}

		take(time.Now())
		time.AfterFunc(25*time.Second, func() { _ = os.Remove(lock) })
		assert.Equal(t, 25*time.Second, waited(w))

		take(time.Now().Add(-time.Hour))
		assert.Zero(t, waited(w), "its holder has died")

		take(time.Now().Add(time.Hour))
		assert.Equal(t, Patience, waited(w), "nothing can put off Stop for ever")

		exited := make(chan struct{})
		close(exited)
		began := time.Now()
		w.Wait(exited)
		assert.Zero(t, time.Since(began))
	})
}

func TestProcessesWithNoLockStartOneAtATimeWhileTheTokenIsDue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var due atomic.Bool
		signs := Signs{Due: due.Load, StartLock: filepath.Join(t.TempDir(), "start")}
		begin(t, signs)
		assert.NoFileExists(t, signs.StartLock, "a good token leaves the user's folder alone")

		due.Store(true)
		first := begin(t, signs)
		impatient, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := Begin(impatient, signs)
		require.ErrorIs(t, err, context.DeadlineExceeded)

		time.AfterFunc(15*time.Second, func() { due.Store(false) })
		assert.Equal(t, 15*time.Second, waited(first))
		first.Answered()
		began := time.Now()
		begin(t, signs)
		assert.Zero(t, time.Since(began))

		due.Store(true)
		assert.Equal(t, guessPatience, waited(first), "the token fell due during the turn")
	})
}

func TestATokenThatCannotBeRenewedIsNotWaitedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		signs := Signs{Due: func() bool { return true }, StartLock: filepath.Join(t.TempDir(), "start")}
		w := begin(t, signs)
		w.Answered()
		assert.Zero(t, waited(w))
		began := time.Now()
		begin(t, signs)
		assert.Zero(t, time.Since(began))
	})
}
