package task

import "slices"

// Named returns the task's title and id, for a sentence.
func (t *Task) Named() string {
	return "“" + OneLine(t.Title, 60) + "” (task " + string(t.ID) + ")"
}

// Confined reports whether all that runs in any of the task's worktrees is in a sandbox.
func (t *Task) Confined() bool {
	return slices.ContainsFunc(t.Workspaces, func(w Workspace) bool { return w.Confined })
}

// ConflictedFiles returns the files that the last update left to be resolved, in all of the task's projects.
func (t *Task) ConflictedFiles() (files []string) {
	for _, w := range t.Workspaces {
		files = append(files, w.Paths(w.Conflicted...)...)
	}
	return files
}

// IDs returns the ids of some tasks, in order.
func IDs(tasks []Task) (ids []ID) {
	for _, t := range tasks {
		ids = append(ids, t.ID)
	}
	return ids
}
