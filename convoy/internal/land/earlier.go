package land

import (
	"cmp"
	"context"
	"slices"

	"drover/convoy/internal/ledger"
	"drover/convoy/task"
	"drover/worktree"
)

// earlierWork is the work of other open tasks that a task stands on, and that has not landed.
type earlierWork struct {
	// under has their workspaces, nearest first, each at the checkpoint that the next started from.
	under []task.Workspace
	// carries are the first of them, which land with the task: its predecessors, while they are as it found them.
	carries []task.Workspace
	// unready is a task whose work is carried though it is not ready, and unmerged the first whose work is not carried.
	unready, unmerged task.ID
	// followsLanded says that all this stands on the work of a task that has landed.
	followsLanded bool
	// awaited are the tasks in BuiltOn that have yet to land.
	awaited []task.ID
}

func (s *Service) findEarlierWork(ctx context.Context, p snapshot) (found earlierWork) {
	found.awaited = s.findAwaited(ctx, p)
	repo := p.repo
	t := p.Task
	w := *t.Workspace()
	target := w.Target
	// above is the last work that was found, at the checkpoint that counts.
	above := p.w
	above.Checkpoint = p.checkpoint.Commit
	for _, before := range s.Ledger.Underlying(t, w.Project) {
		if slices.Contains(t.FittedTo, before.ID) {
			// Its work has become part of t's start, through the rehearsal, and so does not land with t.
			found.unmerged = cmp.Or(found.unmerged, before.ID)
			return found
		}
		now := *ledger.WorkspaceIn(before, w.Project)
		then := now
		then.Checkpoint = w.BaseCommit
		if then.Checkpoint == then.BaseCommit {
			// It had done nothing yet.
			t = before
			w = then
			continue
		}
		// What cannot be foreseen has not landed, and what cannot be read has changed.
		if f, _ := repo.Foresee(ctx, then, then.Checkpoint, target); f.LandedIn != "" {
			found.followsLanded = true
			return found
		}
		// Work that was left behind does not land with the task, so it must not be recorded as landed.
		if left, _ := repo.LeftBehind(ctx, above, then); left {
			return found
		}
		trees, err := repo.Trees(ctx, then.Checkpoint, now.Checkpoint)
		isCarried := err == nil && now.SameWork(trees[0], trees[1]) && t.Continues() == before.ID
		switch {
		case found.unmerged != "":
		case !isCarried:
			found.unmerged = before.ID
		default:
			found.carries = append(found.carries, then)
			if before.State != task.Ready {
				found.unready = before.ID
			}
		}
		found.under = append(found.under, then)
		above = then
		t = before
		w = then
	}
	if t.Continues() != "" && !t.After.Merged {
		before, err := s.Store.FindTask(t.Continues())
		found.followsLanded = err == nil && before.State == task.Merged
	}
	return found
}

// toMerge returns the workspace whose change is all that a merge lands.
func (p snapshot) toMerge() task.Workspace { return worktree.Including(p.w, p.carries) }

// withEarlierWork returns the workspace whose change is all that an update keeps, and a push sends.
func (p snapshot) withEarlierWork() task.Workspace { return worktree.Including(p.w, p.under) }
