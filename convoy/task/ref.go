package task

import (
	"fmt"
	"strings"
)

// Ref is how a caller names a task: by its id or a unique prefix of it, and
// perhaps narrowed to one workspace. Its text form is "ID" or "ID@NAME".
type Ref struct {
	ID ID
	// Workspace is a workspace's name, its project's id or its repository. "" is the whole task.
	Workspace string
}

// ParseRef reads the text form, which clients send wherever an id is accepted.
func ParseRef(text ID) Ref {
	id, workspace, _ := strings.Cut(string(text), "@")
	return Ref{ID: ID(id), Workspace: workspace}
}

// String returns the text form.
func (r Ref) String() string {
	if r.Workspace == "" {
		return string(r.ID)
	}
	return string(r.ID) + "@" + r.Workspace
}

// Whole returns the Ref of a task with no workspace chosen.
func (id ID) Whole() Ref { return Ref{ID: id} }

// In is for clients. It returns the text form that names one workspace of a task.
func (id ID) In(workspace string) ID {
	ref := Ref{ID: ParseRef(id).ID, Workspace: workspace}
	return ID(ref.String())
}

// Split undoes [ID.In].
func (id ID) Split() (task ID, workspace string) {
	ref := ParseRef(id)
	return ref.ID, ref.Workspace
}

// Key names whose turn an agent takes: a task's own, or that of one of its second opinions.
type Key struct {
	Task ID
	// Opinion is the number of a second opinion, or 0.
	Opinion int
}

// IsOpinion reports whether the turn is a second opinion's.
func (k Key) IsOpinion() bool { return k.Opinion != 0 }

// FolderName is the name of the folders that hold the turn's files: "ID", or "ID.N" for an opinion.
func (k Key) FolderName() string {
	if k.IsOpinion() {
		return fmt.Sprintf("%s.%d", k.Task, k.Opinion)
	}
	return string(k.Task)
}
