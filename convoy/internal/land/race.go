package land

import (
	"cmp"
	"context"
	"slices"

	"drover/convoy/gate"
	"drover/convoy/internal/ledger"
	"drover/convoy/task"
)

// rivalOf returns a task whose work has left in place of this one's, or of the work that this one builds on.
func (s *Service) rivalOf(ctx context.Context, t task.Task, into string) (*gate.Rival, error) {
	for t.State != task.Merged {
		if rival, err := s.rivalInConvoy(ctx, t, into); rival != nil || err != nil {
			return rival, err
		}
		earlier := cmp.Or(t.Continues(), t.Parent)
		if earlier == "" {
			break
		}
		before, err := s.Store.FindTask(earlier)
		if err != nil || ledger.WorkspaceIn(before, t.Workspaces[0].Project) == nil {
			return nil, err
		}
		t = before
	}
	return nil, nil
}

func (s *Service) rivalInConvoy(ctx context.Context, t task.Task, into string) (*gate.Rival, error) {
	rivals, err := s.rivalsOf(t)
	for _, other := range rivals {
		if other.State == task.Merged || s.landedElsewhere(ctx, other, into) {
			return &gate.Rival{ID: other.ID, Landed: true}, nil
		}
		if other.State != task.Discarded && other.Workspace().PullRequest.Live() {
			return &gate.Rival{ID: other.ID}, nil
		}
	}
	return nil, cmp.Or(err, ctx.Err())
}

// landedElsewhere reports work that reached its target with a follower, on a forge or by hand.
func (s *Service) landedElsewhere(ctx context.Context, t task.Task, into string) bool {
	w := *t.Workspace()
	repo, err := s.Git.Open(ctx, w.Repo)
	if err != nil || w.Checkpoint == "" {
		return false
	}
	saved := snapshot{Task: t, w: w, repo: repo}
	saved.checkpoint.Commit = w.Checkpoint
	forecast, err := saved.foresee(ctx, saved.w, into)
	return err == nil && forecast.LandedIn != ""
}

// rivalsOf returns the other tasks of t's convoy that do the same work in the same project.
func (s *Service) rivalsOf(t task.Task) ([]task.Task, error) {
	if t.Convoy == "" {
		return nil, nil
	}
	convoy, err := s.Store.FindConvoy(t.Convoy)
	if err != nil || convoy.NoRivals {
		return nil, err
	}
	members, err := s.Store.Members(convoy)
	return slices.DeleteFunc(members, func(other task.Task) bool { return !gate.Rivals(t, other) }), err
}

// winnerOver returns the rival that was merged in place of a settled task, or "". It is
// only for showing, and reads no repository. The gate asks rivalOf.
func (s *Service) winnerOver(t task.Task) task.ID {
	if !t.State.Settled() {
		return ""
	}
	rivals, _ := s.rivalsOf(t) // The gate reports a store that fails.
	for _, rival := range rivals {
		if rival.State == task.Merged {
			return rival.ID
		}
	}
	return ""
}

// announceRivals tells clients to read again the tasks that a merge, or its undoing, has decided.
func (s *Service) announceRivals(t task.Task) {
	rivals, _ := s.rivalsOf(t) // The gate reports a store that fails.
	for _, rival := range rivals {
		s.Ledger.Feed.OutputGrew(rival.ID)
	}
}
