package land

import (
	"context"
	"slices"

	"drover/convoy/internal/ledger"
	"drover/convoy/task"
)

// A task that started from the work of several others carries none of it. So that it never leaves
// without that work either, it is merged, pushed or updated only once they have all landed.

// openUnder returns the workspaces, by task, of the open tasks with changes that a workspace of t was built on.
func (s *Service) openUnder(t task.Task) map[task.ID]task.Workspace {
	under := map[task.ID]task.Workspace{}
	for _, id := range t.BuiltOn {
		before, _ := s.Store.FindTask(id) // One that was forgotten was closed, and has no workspace.
		if w := ledger.WorkspaceIn(before, t.Workspace().Project); w != nil && !before.State.Closed() && w.Stat.Files > 0 {
			under[id] = *w
		}
	}
	return under
}

// findAwaited returns the tasks that must land before the snapshot's, oldest first.
func (s *Service) findAwaited(ctx context.Context, p snapshot) (awaited []task.ID) {
	under := s.openUnder(p.Task)
	for _, id := range p.BuiltOn {
		w, open := under[id]
		if !open {
			continue
		}
		// It may have landed with a follower, or by hand. What cannot be foreseen has not.
		if f, _ := p.repo.Foresee(ctx, w, w.Checkpoint, ""); f.LandedIn == "" {
			awaited = append(awaited, id)
		}
	}
	return awaited
}

// awaitedRefusal returns why the work has to stay as it is for now, or nil.
func (p snapshot) awaitedRefusal() *task.Refusal {
	if len(p.awaited) == 0 {
		return nil
	}
	names := make([]string, len(p.awaited))
	for i, id := range p.awaited {
		names[i] = string(id)
	}
	return &task.Refusal{Code: task.CodeWrongState, Message: "Task " + string(p.ID) + " started from work that is not merged yet. First merge or discard " + task.Names(names, 5) + "."}
}

// afterWhatTheyAreBuiltOn keeps the order of some tasks, except that each comes after those that it was built on.
func afterWhatTheyAreBuiltOn(tasks []task.Task) (ordered []task.Task) {
	placed := map[task.ID]bool{}
	var place func(t task.Task)
	place = func(t task.Task) {
		if placed[t.ID] {
			return
		}
		placed[t.ID] = true
		for _, other := range tasks {
			if slices.Contains(t.BuiltOn, other.ID) {
				place(other)
			}
		}
		ordered = append(ordered, t)
	}
	for _, t := range tasks {
		place(t)
	}
	return ordered
}
