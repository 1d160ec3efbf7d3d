package convoy

import (
	"cmp"
	"context"

	"drover/convoy/gate"
	"drover/convoy/task"
)

// rivalOf returns a task whose work has left in place of this one's, or of the work that this one builds on.
func (e *Engine) rivalOf(ctx context.Context, t task.Task, into string) (*gate.Rival, error) {
	for t.State != task.Merged {
		if rival, err := e.rivalInConvoy(ctx, t, into); rival != nil || err != nil {
			return rival, err
		}
		earlier := cmp.Or(t.After.Task, t.Parent)
		if earlier == "" {
			break
		}
		before, err := e.store.FindTask(earlier)
		if err != nil || workspaceIn(before, t.Workspaces[0].Project) == nil {
			return nil, err
		}
		t = before
	}
	return nil, nil
}

func (e *Engine) rivalInConvoy(ctx context.Context, t task.Task, into string) (*gate.Rival, error) {
	if t.Convoy == "" {
		return nil, nil
	}
	convoy, err := e.store.FindConvoy(t.Convoy)
	if err != nil {
		return nil, err
	}
	members, err := e.store.Members(convoy)
	for _, other := range members {
		if !gate.Rivals(t, other) {
			continue
		}
		if other.State == task.Merged || e.landedElsewhere(ctx, other, into) {
			return &gate.Rival{ID: other.ID, Landed: true}, nil
		}
		if other.State != task.Discarded && other.Workspace().PullRequest.Live() {
			return &gate.Rival{ID: other.ID}, nil
		}
	}
	return nil, cmp.Or(err, ctx.Err())
}

// landedElsewhere reports work that reached its target with a follower, on a forge or by hand.
func (e *Engine) landedElsewhere(ctx context.Context, t task.Task, into string) bool {
	w := *t.Workspace()
	repo, err := e.git.Open(ctx, w.Repo)
	if err != nil || w.Checkpoint == "" {
		return false
	}
	saved := snapshot{Task: t, w: w, repo: repo}
	saved.checkpoint.Commit = w.Checkpoint
	forecast, err := saved.foresee(ctx, into)
	return err == nil && forecast.LandedIn != ""
}
