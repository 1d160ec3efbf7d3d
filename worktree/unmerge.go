package worktree

import (
	"cmp"
	"context"
	"strings"

	"drover/convoy/task"
)

// Unmerge moves the target back to where it was before the task landed, with
// its checkout if it has one. It leaves alone a target that Drover did not move
// or that no longer has the work. After a refusal, nothing has changed.
func (r *Repo) Unmerge(ctx context.Context, w task.Workspace) error {
	return r.locks.merge.do(ctx, func() error {
		target, checkout, err := r.wayBack(ctx, w)
		if err != nil || target.commit == "" {
			return err
		}
		// Stopping from here on could leave the user's checkout half updated.
		ctx := context.WithoutCancel(ctx)
		if checkout != "" {
			if err := r.carry(ctx, r.inCheckout(checkout), w.Merged, w.MergedOnto); err != nil {
				return err
			}
		}
		err = r.updateRefs(ctx, "update "+heads+target.name, w.MergedOnto, w.Merged)
		if err != nil && checkout != "" {
			_ = r.carry(ctx, r.inCheckout(checkout), w.MergedOnto, w.Merged) // The first error is the one to report.
		}
		return explain(err, "Git could not move "+target.name+" back, so the merge stands:")
	})
}

// CheckUnmerge reports whether Unmerge would move the target, or why it would refuse.
func (r *Repo) CheckUnmerge(ctx context.Context, w task.Workspace) (moves bool, err error) {
	target, _, err := r.wayBack(ctx, w)
	return target.commit != "", err
}

// wayBack returns the branch to move back, if any, and where it is checked out.
func (r *Repo) wayBack(ctx context.Context, w task.Workspace) (target branch, checkout string, err error) {
	if w.MergedBy == "" {
		return branch{}, "", nil
	}
	if target, err = r.findMergedInto(ctx, w); err != nil || target.commit == "" {
		return branch{}, "", err
	}
	if in, err := r.stillHas(ctx, target, w); err != nil || !in {
		return branch{}, "", err
	}
	revert := "git revert " + task.Clip(w.Merged, 10)
	switch w.MergedBy {
	case task.MergeCommit:
		revert = "git revert -m 1 " + task.Clip(w.Merged, 10)
	case task.Rebase:
		revert = "git revert " + task.Clip(w.MergedOnto, 10) + ".." + task.Clip(w.Merged, 10)
	}
	if target.commit != w.Merged {
		return branch{}, "", task.Refuse(task.CodeWrongState, "%s has moved on since the merge, so it cannot be undone. `%s` takes the changes out.", target.name, revert)
	}
	pushed, err := r.main.text(ctx, "for-each-ref", "--count=1", "--format=%(refname)", "--contains", w.Merged, remotes)
	if err != nil {
		return branch{}, "", err
	}
	if pushed != "" {
		return branch{}, "", task.Refuse(task.CodeWrongState, "The merge has been pushed to %s, so it cannot be undone. `%s` takes the changes out.", strings.TrimPrefix(pushed, remotes), revert)
	}
	checkout, err = r.readyCheckout(ctx, target, w.MergedOnto)
	return target, checkout, err
}

// findMergedInto finds the branch that a task landed on, under the name that it has now. One that is gone has no commit.
func (r *Repo) findMergedInto(ctx context.Context, w task.Workspace) (branch, error) {
	target, err := r.findBranch(ctx, w.Target)
	if err != nil || target.commit != "" && target.remoteRef == "" {
		return target, err
	}
	if renamed := r.renamedTo(ctx, w, w.Target); renamed != "" {
		return r.findBranch(ctx, renamed)
	}
	return target, nil
}

// stillHas reports whether a branch has a task's merge, or a copy that a rebase or an amend has made of it.
func (r *Repo) stillHas(ctx context.Context, target branch, w task.Workspace) (bool, error) {
	if in, err := r.contains(ctx, target.commit, w.Merged); err != nil || in {
		return in, err
	}
	if wentBack, err := r.contains(ctx, w.Merged, target.commit); err != nil || wentBack {
		return false, err
	}
	_, held, err := r.fits(ctx, target.commit, Forecast{Fork: w.MergedOnto, work: w.Merged})
	return held, err
}

// carry takes an index and its files from one tree to another, as switching
// branches does: other changes stay as they are, staged or not.
func (r *Repo) carry(ctx context.Context, git caller, from, to string) error {
	// It fails for files that are edited. The next step spares those.
	_ = git.run(ctx, "update-index", "-q", "--ignore-submodules", "--refresh")
	err := git.run(ctx, "read-tree", "-m", "-u", "--no-recurse-submodules", from, to)
	if refusal := overwriting(err, git.dir); refusal != nil {
		return refusal
	}
	return explain(err, "Git could not update the files in "+git.dir+":")
}

// BuildsOn reports whether a task's work includes a commit.
func (r *Repo) BuildsOn(ctx context.Context, w task.Workspace, commit string) bool {
	in, _ := r.contains(ctx, cmp.Or(w.Head, w.BaseCommit), commit) // History that is gone includes nothing.
	return in
}
