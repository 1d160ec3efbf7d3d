package task

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
)

// MaxLinked is how many projects one task can link.
const MaxLinked = 16

// CodePartlyMerged is the one refusal after which something has changed: some
// projects of a linked task have landed, and the others have not.
const CodePartlyMerged Code = "partly_merged"

// Linked reports whether the task works on several projects.
func (t *Task) Linked() bool { return len(t.Workspaces) > 1 }

// Folder holds all that the agent works on: it is the worktree, or the folder that holds those of a linked task.
func (t *Task) Folder() string {
	if t.Linked() {
		return filepath.Dir(t.Workspaces[0].Worktree)
	}
	return t.Workspaces[0].Worktree
}

// Choose narrows this copy of the task to a workspace, given its name, its
// project's id or its repository. "" chooses none.
func (t *Task) Choose(workspace string) error {
	workspace = strings.TrimSpace(workspace)
	if workspace == "" {
		t.chosen = 0
		return nil
	}
	t.chosen = 1 + slices.IndexFunc(t.Workspaces, func(w Workspace) bool {
		return strings.EqualFold(w.Name, workspace) || string(w.Project) == workspace || w.Repo == workspace || !t.Linked() && ProjectName(w.Repo) == workspace
	})
	if t.chosen == 0 {
		return Refuse(CodeNotFound, "Task %s has no project %q; choose from %s.", t.ID, OneLine(workspace, 200), t.projectNames())
	}
	return nil
}

// RequireChoice refuses a linked task that has not been narrowed to one workspace.
func (t *Task) RequireChoice() error {
	if t.Linked() && t.chosen == 0 {
		return Refuse(CodeInvalid, "Task %s links %s, and this is about one project; choose it with --repo.", t.ID, t.projectNames())
	}
	return nil
}

func (t *Task) projectNames() string {
	if !t.Linked() {
		return ProjectName(t.Workspaces[0].Repo)
	}
	var names []string
	for _, w := range t.Workspaces {
		names = append(names, w.Name)
	}
	return strings.Join(names, ", ")
}

// Index is the place of [Task.Workspace] in Workspaces, and in an attempt's From and Checkpoints.
func (t *Task) Index() int { return max(t.chosen-1, 0) }

// Workspace returns the chosen workspace, or else the first.
func (t *Task) Workspace() *Workspace { return &t.Workspaces[t.Index()] }

// Ref finds the task again with the same choice.
func (t *Task) Ref() Ref {
	if t.chosen == 0 {
		return Ref{ID: t.ID}
	}
	return Ref{ID: t.ID, Workspace: t.Workspace().Name}
}

// Parts returns a copy of the task for each workspace, narrowed to it.
func (t *Task) Parts() []Task {
	parts := make([]Task, len(t.Workspaces))
	for i := range parts {
		parts[i] = *t
		parts[i].chosen = i + 1
	}
	return parts
}

// ChosenParts is Parts, less those that a choice has left out.
func (t *Task) ChosenParts() []Task {
	if t.chosen != 0 {
		return []Task{*t}
	}
	return t.Parts()
}

// Stat adds up the workspaces' changes.
func (t *Task) Stat() (total Stat) {
	for _, w := range t.Workspaces {
		total = Stat{Files: total.Files + w.Stat.Files, Added: total.Added + w.Stat.Added, Removed: total.Removed + w.Stat.Removed}
	}
	return total
}

// Say marks a sentence with the workspace that it is about, if its task has several.
func (w *Workspace) Say(sentences ...string) []string {
	return prefixed(w.Name, "In "+w.Name+": ", sentences)
}

// Paths returns files of the workspace as they are named from the task's Folder.
func (w *Workspace) Paths(files ...string) []string { return prefixed(w.Name, w.Name+"/", files) }

// About returns a copy of a refusal that names the workspace, if its task has several.
func (w *Workspace) About(refusal *Refusal) *Refusal {
	named := *refusal
	named.Message = w.Say(refusal.Message)[0]
	named.Files = w.Paths(refusal.Files...)
	if w.Name != "" {
		named.Project = w.Project
	}
	return &named
}

func prefixed(name, prefix string, texts []string) []string {
	if name == "" {
		return texts
	}
	var marked []string
	for _, text := range texts {
		marked = append(marked, prefix+text)
	}
	return marked
}

// And returns what the checks of two workspaces say together.
func (s Standing) And(other Standing) Standing {
	for _, worst := range []Standing{StandingFailed, StandingStale, StandingPassed} {
		if s == worst || other == worst {
			return worst
		}
	}
	return StandingNone
}

// JoinOutlooks returns the outlook of a linked task, from one for each workspace.
func JoinOutlooks(workspaces []Workspace, outlooks []Outlook) (all Outlook) {
	var targets []string
	var landed Outlook
	waiting := false
	for i, o := range outlooks {
		w := &workspaces[i]
		if !slices.Contains(targets, o.Target) {
			targets = append(targets, o.Target)
		}
		if o.Landed != "" {
			landed = o
			all.LandedParts = append(all.LandedParts, w.Name)
			continue
		}
		waiting = waiting || w.Stat.Files > 0
		all.Behind = all.Behind + o.Behind
		all.Omitted += o.Omitted
		all.BehindRemote += o.BehindRemote
		all.CatchUpFirst = all.CatchUpFirst || o.CatchUpFirst
		all.Remote = cmp.Or(all.Remote, o.Remote)
		if len(o.LandsAfter) > 0 {
			all.LandsAfter = o.LandsAfter
		}
		all.Conflicts = append(all.Conflicts, w.Paths(o.Conflicts...)...)
		for _, clash := range o.Clashes {
			if at := slices.IndexFunc(all.Clashes, func(c Clash) bool { return c.Task == clash.Task }); at >= 0 {
				all.Clashes[at].Files = append(all.Clashes[at].Files, w.Paths(clash.Files...)...)
			} else {
				all.Clashes = append(all.Clashes, Clash{Task: clash.Task, Title: clash.Title, Files: w.Paths(clash.Files...)})
			}
		}
	}
	all.Target = strings.Join(targets, " and ")
	if !waiting {
		all.Landed = landed.Landed
		all.LandedIn = landed.LandedIn
		all.LandedParts = nil
	}
	return all
}
