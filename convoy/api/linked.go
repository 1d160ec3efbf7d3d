package api

import (
	"slices"
	"strings"

	"drover/convoy/task"
)

// Part is one project of a linked task. [task.ID.In] with its Name addresses it.
type Part struct {
	Name     string         `json:"name"`
	Project  task.ProjectID `json:"project"`
	Repo     string         `json:"repo"`
	Base     string         `json:"base"`
	Target   string         `json:"target"`
	Worktree string         `json:"worktree"`
	Folder   string         `json:"folder,omitempty"`
	Stat     task.Stat      `json:"stat"`
	// Merged is empty for a project that had no changes to land.
	Merged string `json:"merged,omitempty"`
	Landing
}

// In returns a linked task with its singular fields mirroring one part. Stat and
// Outlook go on covering all of them.
func (t Task) In(name string) Task {
	if at := slices.IndexFunc(t.Linked, func(p Part) bool { return p.Name == name }); at >= 0 {
		p := t.Linked[at]
		p.Outlook = t.Outlook
		t.Project = p.Project
		t.Repo = p.Repo
		t.Base = p.Base
		t.Target = p.Target
		t.Worktree = p.Worktree
		t.Folder = p.Folder
		t.Merged = p.Merged
		t.Landing = p.Landing
	}
	return t
}

// WorksOn reports whether a project is the task's, or one of those that it links.
func (t Task) WorksOn(project task.ProjectID) bool {
	return t.Project == project || slices.ContainsFunc(t.Linked, func(p Part) bool { return p.Project == project })
}

// Covers reports whether the tasks work on a project.
func (c Count) Covers(project task.ProjectID) bool {
	return c.Project == project || slices.Contains(c.Linked, project)
}

// LinkedNames names the projects of a linked task: "api + web".
func (t Task) LinkedNames() string {
	names := make([]string, len(t.Linked))
	for i, p := range t.Linked {
		names[i] = p.Name
	}
	return strings.Join(names, " + ")
}
