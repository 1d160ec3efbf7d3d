package worktree

import (
	"context"
	"slices"
	"strings"
)

// A task may have made the very change that a task before it in the rehearsal has made. If it took
// the rehearsal in as it is, that change would no longer be its own, and would be lost with the other
// task. So it takes in one more commit, which undoes the shared changes and has this subject.
const unsharedSubject = "Rehearsal without what this task also changes"

// withoutShared returns the commit to take in for a forecast's target. That is the target, unless the two share a change.
func (r *Repo) withoutShared(ctx context.Context, f Forecast) (string, error) {
	fork := f.start.files
	ours, err := r.changedPaths(ctx, fork, f.work)
	if err != nil {
		return "", err
	}
	differing, err := r.changedPaths(ctx, f.work, f.Onto)
	if err != nil {
		return "", err
	}
	tree, err := r.takeFiles(ctx, f.Onto, fork, pathsWhere(ours, setOf(differing), false))
	if err != nil {
		return "", err
	}
	if tree, err = r.withoutSharedLines(ctx, f, tree); err != nil {
		return "", err
	}
	if whole, err := r.treeOf(ctx, f.Onto); err != nil || whole == tree {
		return f.Onto, err
	}
	return r.ownCommit(ctx, unsharedSubject, tree, f.Onto)
}

// withoutSharedLines undoes the task's edits in a tree of the target's, in the files that both have edited with no conflict.
func (r *Repo) withoutSharedLines(ctx context.Context, f Forecast, tree string) (string, error) {
	ours, err := r.pathsWithStatus(ctx, f.start.files, f.work, "M")
	if err != nil {
		return "", err
	}
	theirs, err := r.pathsWithStatus(ctx, f.start.files, tree, "M")
	both := pathsWhere(ours, setOf(theirs), true)
	if err != nil || len(both) == 0 {
		return tree, err
	}
	undone, conflicts, err := r.Graft(ctx, tree, f.work, f.start.files)
	if err != nil {
		return "", err
	}
	return r.takeFiles(ctx, tree, undone, pathsWhere(both, setOf(conflicts), false))
}

// forkFor returns what a task's change is measured from, to put it on a commit. Shared changes that
// the commit has are not made again, so they cannot conflict with what a repair did to those lines.
func (r *Repo) forkFor(ctx context.Context, fork string, takenIn []string, onto string) (string, error) {
	if fork == onto || !slices.Contains(takenIn, fork) {
		return fork, nil
	}
	out, err := r.askHistory(ctx, []string{fork}, "rev-list", "--max-count=1", "--no-commit-header", "--format=%P %s", fork, "--")
	whole, subject, _ := strings.Cut(strings.TrimSpace(out), " ")
	if err != nil || subject != unsharedSubject {
		return fork, err
	}
	withShared, conflicts, err := r.Graft(ctx, onto, fork, whole)
	if err != nil {
		return "", err
	}
	lacking, err := r.changedPaths(ctx, onto, withShared)
	if err != nil || len(pathsWhere(lacking, setOf(conflicts), false)) > 0 {
		return fork, err
	}
	return whole, nil
}
