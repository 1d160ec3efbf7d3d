package ledger

import (
	"cmp"
	"slices"

	"drover/convoy/task"
)

// Predecessors returns the tasks that t continues in a project, nearest first, up to
// the first that is closed. Their work can land with t's.
func (l *Ledger) Predecessors(t task.Task, project task.ProjectID) (line []task.Task) {
	for t.Continues() != "" {
		before, err := l.Store.FindTask(t.Continues())
		if err != nil || WorkspaceIn(before, project) == nil || before.State.Closed() {
			break
		}
		line = append(line, before)
		t = before
	}
	return line
}

// Underlying returns the open tasks whose work t started from in a project, nearest
// first: its Predecessors, and the parent of a subtask.
func (l *Ledger) Underlying(t task.Task, project task.ProjectID) (line []task.Task) {
	for t.Continues() != "" || t.Parent != "" {
		before, err := l.Store.FindTask(cmp.Or(t.Continues(), t.Parent))
		if err != nil || WorkspaceIn(before, project) == nil || before.State.Closed() {
			break
		}
		line = append(line, before)
		t = before
	}
	return line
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
	open, _ := l.Store.OpenTasks() // A store that fails is reported by whatever the user does next.
	followers := map[task.ID][]task.ID{}
	for _, t := range open {
		followers[t.Continues()] = append(followers[t.Continues()], t.ID)
	}
	for waiting := followers[id]; len(waiting) > 0; waiting = waiting[1:] {
		l.Feed.OutputGrew(waiting[0])
		waiting = append(waiting, followers[waiting[0]]...)
	}
}
