package worktree

import (
	"context"
	"time"
)

// waitForLocks makes every Git command wait five seconds for a ref that another process has
// locked. Left to itself Git gives up after a tenth of a second, or one second for packed refs.
var waitForLocks = []string{"core.filesRefLockTimeout=5000", "core.packedRefsTimeout=5000", "reftable.lockTimeout=5000"}

// retryPauses are the pauses between the tries of [retry].
var retryPauses = []time.Duration{20 * time.Millisecond, 100 * time.Millisecond, 400 * time.Millisecond}

// retry calls save until it succeeds, four times at most. It is for saving a worktree's files,
// which is safe to repeat. A `git gc` can remove a folder or a new object between two steps of
// that, and Git reports this in too many ways to tell it from a lasting fault.
func retry[T any](ctx context.Context, save func() (T, error)) (T, error) {
	for _, pause := range retryPauses {
		result, err := save()
		if err == nil {
			return result, nil
		}
		select {
		case <-ctx.Done():
			return result, err
		case <-time.After(pause):
		}
	}
	return save()
}
