package ledger

import (
	"context"
	"sync"

	"drover/convoy/task"
)

// TaskLocks holds one lock a task, for as long as it is held.
type TaskLocks struct {
	mu   sync.Mutex
	held map[task.ID]chan struct{}
}

func (l *TaskLocks) Lock(ctx context.Context, id task.ID) (unlock func(), err error) {
	for {
		l.mu.Lock()
		released, taken := l.held[id]
		if !taken {
			if l.held == nil {
				l.held = map[task.ID]chan struct{}{}
			}
			released = make(chan struct{})
			l.held[id] = released
			l.mu.Unlock()
			return func() {
				l.mu.Lock()
				defer l.mu.Unlock()
				delete(l.held, id)
				close(released)
			}, nil
		}
		l.mu.Unlock()
		select {
		case <-released:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// Claim finds a task by id or prefix, and keeps other commands off it until release.
func (l *Ledger) Claim(ctx context.Context, ref task.Ref) (t task.Task, release func(), err error) {
	if t, err = l.Store.FindRef(ref); err != nil {
		return t, nil, err
	}
	if release, err = l.Locks.Lock(ctx, t.ID); err != nil {
		return t, nil, err
	}
	if t, err = l.Store.FindRef(t.Ref()); err != nil {
		release()
	}
	return t, release, err
}

// ClaimFor is Claim for an operation, and refuses a task that does not allow it now.
func (l *Ledger) ClaimFor(ctx context.Context, ref task.Ref, op task.Op) (task.Task, func(), error) {
	t, release, err := l.Claim(ctx, ref)
	if err != nil {
		return t, nil, err
	}
	if err := t.Allows(op, l.Lent(t.ID)); err != nil {
		release()
		return t, nil, err
	}
	return t, release, nil
}

// ClaimSettled is ClaimFor for an operation that works in the task's worktree.
func (l *Ledger) ClaimSettled(ctx context.Context, ref task.Ref, op task.Op) (task.Task, func(), error) {
	t, release, err := l.ClaimFor(ctx, ref, op)
	if err != nil {
		return t, nil, err
	}
	t, err = l.BeforeOp(ctx, t, op)
	if err != nil {
		release()
		return t, nil, err
	}
	return t, release, nil
}
