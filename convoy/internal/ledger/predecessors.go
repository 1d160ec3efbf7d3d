package ledger

import (
	"slices"

	"drover/convoy/task"
)

// Predecessors returns the tasks that t follows in a project, nearest first, up to
// the first that is merged. Their work lands with t's.
func (l *Ledger) Predecessors(t task.Task, project task.ProjectID) (line []task.Task) {
	for t.After.Task != "" {
		before, err := l.Store.FindTask(t.After.Task)
		if err != nil || WorkspaceIn(before, project) == nil || before.State == task.Merged {
			break
		}
		line = append(line, before)
		t = before
	}
	return line
}

// Carried returns the workspaces of the Predecessors, each at the checkpoint that its follower started from.
func (l *Ledger) Carried(t task.Task, w task.Workspace) (carried []task.Workspace) {
	for _, before := range l.Predecessors(t, w.Project) {
		earlier := *WorkspaceIn(before, w.Project)
		earlier.Checkpoint = w.BaseCommit
		carried = append(carried, earlier)
		w = earlier
	}
	return carried
}

// Held returns the weakened checks that the user has yet to look at, in a task's
// own work and then in that of its Predecessors.
func (l *Ledger) Held(t task.Task) []task.Weakening {
	if !t.State.Settled() {
		return nil
	}
	held := t.Held()
	for _, w := range t.Workspaces {
		for _, before := range l.Predecessors(t, w.Project) {
			earlier := WorkspaceIn(before, w.Project)
			for _, found := range w.Unaccepted(earlier.Weakened) {
				if before.State.Settled() && !slices.Contains(earlier.Accepted, found.ID) {
					found.Task = before.ID
					held = append(held, found)
				}
			}
		}
	}
	return held
}

// AnnounceFollowers tells clients to read again the tasks that follow one, whose holds are theirs too.
func (l *Ledger) AnnounceFollowers(id task.ID) {
	for _, part := range l.OpenParts() {
		line := l.Predecessors(part, part.Workspace().Project)
		if slices.ContainsFunc(line, func(before task.Task) bool { return before.ID == id }) {
			l.Feed.OutputGrew(part.ID)
		}
	}
}
