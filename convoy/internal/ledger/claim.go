package ledger

import (
	"context"

	"drover/convoy/task"
)

// Claim finds a task by id or prefix, and keeps other commands off it until release.
func (l *Ledger) Claim(ctx context.Context, ref task.Ref) (t task.Task, release func(), err error) {
	if t, err = l.Store.FindRef(ref); err != nil {
		return t, nil, err
	}
	if release, err = l.Locks.Take(ctx, t.ID); err != nil {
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
