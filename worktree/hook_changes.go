package worktree

import (
	"context"

	"drover/convoy/task"
)

// HookChanges is the error of a merge or a push whose commit hooks changed files.
// Nothing has left, since nobody has checked those files. Once the change is in
// the task and proven, the same call succeeds.
type HookChanges struct {
	// Workspace is the name of the task's workspace, and Files what the hooks changed there.
	Workspace string
	Files     []string
	// given is the tree that the hooks were given, and commit, with its tree, what they made of it.
	given, commit, tree string
}

func (h *HookChanges) Error() string { return "a commit hook changed " + names(h.Files) }

// hookChanges returns the error for the tree that the hooks made of a draft, or nil if it is the draft's own.
func (r *Repo) hookChanges(ctx context.Context, w task.Workspace, d draft, commit, tree string) error {
	if tree == d.tree {
		return nil
	}
	files, err := r.changedPaths(ctx, d.tree, tree)
	if err != nil {
		return err
	}
	return &HookChanges{Workspace: w.Name, Files: files, given: d.tree, commit: commit, tree: tree}
}

// WithHookChanges returns a task's tree with the changes of its hooks. They may
// have run on top of a newer target. If they changed lines that only that has,
// the result is "", and the task must be updated first.
func (r *Repo) WithHookChanges(ctx context.Context, work string, h *HookChanges) (string, error) {
	if work == h.given {
		return h.tree, nil
	}
	tree, conflicts, err := r.Graft(ctx, work, h.given, h.tree)
	if err != nil || conflicts != nil || tree == work {
		return "", err
	}
	return tree, nil
}
