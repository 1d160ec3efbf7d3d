package convoy

import (
	"context"
	"sync"

	"drover/convoy/task"
)

// taskLocks holds one lock a task, for as long as it is held.
type taskLocks struct {
	mu   sync.Mutex
	held map[task.ID]chan struct{}
}

func (l *taskLocks) lock(ctx context.Context, id task.ID) (unlock func(), err error) {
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

// claim finds a task by id or prefix, and keeps other commands off it until release.
func (e *Engine) claim(ctx context.Context, prefix task.ID) (t task.Task, release func(), err error) {
	if t, err = e.store.FindTask(prefix); err != nil {
		return t, nil, err
	}
	if release, err = e.commands.lock(ctx, t.ID); err != nil {
		return t, nil, err
	}
	if t, err = e.store.FindTask(t.Ref()); err != nil {
		release()
	}
	return t, release, err
}

// claimFor is claim for an operation, and refuses a task that does not allow it now.
func (e *Engine) claimFor(ctx context.Context, prefix task.ID, op task.Op) (task.Task, func(), error) {
	t, release, err := e.claim(ctx, prefix)
	if err != nil {
		return t, nil, err
	}
	if err := t.Allows(op, e.lent(t.ID)); err != nil {
		release()
		return t, nil, err
	}
	return t, release, nil
}

// claimSettled is claimFor for an operation that works in the task's worktree.
func (e *Engine) claimSettled(ctx context.Context, prefix task.ID, op task.Op) (task.Task, func(), error) {
	t, release, err := e.claimFor(ctx, prefix, op)
	if err != nil {
		return t, nil, err
	}
	t, err = e.readyEnvironment(ctx, t, op)
	if err == nil {
		err = e.clearWorktree(ctx, t, op)
	}
	if err != nil {
		release()
		return t, nil, err
	}
	return t, release, nil
}
