// Package renewal keeps Drover from harming a sign-in while a CLI renews it. Most
// refresh tokens work once. So a CLI that is ended between spending one and saving
// the next signs the user out, and so can two CLIs that spend the same one.
package renewal

import (
	"context"
	"log/slog"
	"os"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
)

const (
	// Patience is the longest wait for one renewal.
	Patience = 2 * time.Minute
	// guessPatience is the wait where a renewal is only likely. It is shorter, since the agent may be at work.
	guessPatience = 20 * time.Second
	// staleAfter is the age of a lock whose holder has died. A live one touches it more often.
	staleAfter = 35 * time.Second
	poll       = 50 * time.Millisecond
)

// Signs say how to tell that a CLI is renewing its sign-in. Any may be left out, and
// the zero value is for a CLI that has no single-use token.
type Signs struct {
	// Lock is a folder that exists while the CLI renews, and keeps other processes from doing so.
	Lock string
	// Due is for a CLI that renews as it starts. It reports whether the stored token needs renewing.
	Due func() bool
	// StartLock is for such a CLI that takes no Lock. While the token is due,
	// Drover starts one process at a time, by locking this file.
	StartLock string
}

// Watch follows one process of a CLI. Its methods may be called concurrently.
type Watch struct {
	signs     Signs
	startLock *flock.Flock
	// starting is true while a process whose token was due has not yet answered.
	starting atomic.Bool
	// unrenewable is set if the token was still due by then, so waiting for it is no use.
	unrenewable atomic.Bool
}

// Begin returns when the CLI may be started. The caller must call Close when it has ended.
func Begin(ctx context.Context, signs Signs) (*Watch, error) {
	w := &Watch{signs: signs, startLock: flock.New(signs.StartLock)}
	if !w.due() {
		return w, nil
	}
	if signs.StartLock != "" {
		w.awaitOthers(ctx)
	}
	if ctx.Err() != nil {
		w.Close()
		return nil, context.Cause(ctx)
	}
	if w.due() {
		w.starting.Store(true)
	} else {
		w.Close()
	}
	return w, nil
}

// awaitOthers takes the start lock. If that cannot be had, starting is still better than failing.
func (w *Watch) awaitOthers(ctx context.Context) {
	bounded, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	if _, err := w.startLock.TryLockContext(bounded, poll); err != nil && ctx.Err() == nil {
		slog.Warn("a CLI starts although another may be renewing its sign-in", "lock", w.signs.StartLock, "error", err)
	}
}

func (w *Watch) due() bool { return w.signs.Due != nil && w.signs.Due() }

// Answered notes that the CLI has got past its start.
func (w *Watch) Answered() {
	if w.starting.Load() {
		w.unrenewable.Store(w.due())
		w.starting.Store(false)
		w.Close()
	}
}

// Close lets the next process start.
func (w *Watch) Close() { _ = w.startLock.Unlock() }

// Wait returns when the CLI can be ended, or have its stdin closed, without harm to
// its sign-in. It returns at once when exited is closed.
func (w *Watch) Wait(exited <-chan struct{}) {
	began := time.Now()
	for time.Since(began) < w.patience() {
		select {
		case <-exited:
			return
		case <-time.After(poll):
		}
	}
	if waited := time.Since(began); waited > poll {
		slog.Info("waited for a CLI to renew its sign-in", "for", waited.Round(time.Millisecond))
	}
}

// patience returns how long the present signs are worth waiting for.
func (w *Watch) patience() time.Duration {
	switch {
	case w.locked():
		return Patience
	case !w.due():
		return 0
	case w.starting.Load():
		return Patience
	case w.unrenewable.Load() || w.signs.Lock != "":
		return 0
	}
	// The token fell due during the turn. The CLI renews it before its next request.
	return guessPatience
}

func (w *Watch) locked() bool {
	info, err := os.Stat(w.signs.Lock)
	return err == nil && time.Since(info.ModTime()) < staleAfter
}
