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

// claimSettled is claim for a command, named by verb, that needs a settled task.
func (e *Engine) claimSettled(ctx context.Context, prefix task.ID, verb string) (task.Task, func(), error) {
	t, release, err := e.claim(ctx, prefix)
	if err != nil {
		return t, nil, err
	}
	if t.State.Settled() && !e.lent(t.ID) || t.State == task.Draft && verb == "discard" {
		if t, err = e.readyEnvironment(ctx, t, verb); err == nil {
			err = e.clearWorktree(ctx, t, verb)
		}
		if err != nil {
			release()
		}
		return t, release, err
	}
	release()
	switch t.State {
	case task.Ready, task.NeedsAttention, task.Stopped:
		err = task.Refuse(task.CodeWrongState, "Task %s is open in a terminal; leave the agent there, then %s it.", t.ID, verb)
	case task.Draft:
		err = task.Refuse(task.CodeWrongState, "Task %[1]s is a draft; queue it first, with `drover queue add %[1]s`.", t.ID)
	case task.Merged:
		err = task.Refuse(task.CodeWrongState, "Task %s is already merged, so there is nothing to %s; start a new task.", t.ID, verb)
	case task.Discarded:
		err = task.Refuse(task.CodeWrongState, "Task %s was discarded; restore it to work on it again.", t.ID)
	default:
		err = task.Refuse(task.CodeWrongState, "Task %s is still %s; wait for it or stop it, then %s it.", t.ID, t.State, verb)
	}
	return t, nil, err
}
