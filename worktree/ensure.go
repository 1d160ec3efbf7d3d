package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"drover/convoy/task"
)

// Ensure makes the task's branch and worktree if they are new, leaves them
// alone if they are sound, and rebuilds them, uncommitted work included, if the
// folder is gone or half made. Warnings are things to know that decide nothing.
func (r *Repo) Ensure(ctx context.Context, id task.ID, w task.Workspace) (warnings []string, err error) {
	if !exists(r.common) {
		return nil, missingFolder(r.path)
	}
	if !filepath.IsAbs(w.Worktree) || w.Branch == "" || strings.HasPrefix(w.Branch, "-") {
		return nil, fmt.Errorf("task %s has no usable worktree path and branch", id)
	}
	s := r.locate(w.Worktree)
	if _, err := r.leavePrivateBranch(ctx, s); err != nil {
		return nil, err
	}
	switch s.condition {
	case foreign:
		return nil, foreignFolder(w.Worktree)
	case sound:
		if err := r.confine(&s, w.Confined, w.Branch); err != nil {
			return nil, err
		}
		if err := forgetSavedSubmodules(s); err != nil {
			return nil, err
		}
		warnings, err = r.mend(ctx, s)
		return append(warnings, r.attach(w)...), err
	}
	tip, isForeign, err := r.ownBranch(ctx, id, w.Branch)
	if err != nil {
		return nil, err
	}
	if isForeign {
		return nil, task.Refuse(task.CodeWrongState, "A branch %s exists that Drover did not make. Rename it and try again.", w.Branch)
	}
	saved, err := r.savedWork(ctx, w, tip)
	if err != nil {
		return nil, err
	}
	if err := r.clear(ctx, id, w, s); err != nil {
		return nil, err
	}
	// The work may start from a closed task's, or be put together from two commits.
	if err := r.admit(ctx, w.BaseCommit, saved.head, saved.tree); err != nil {
		return nil, err
	}
	var spare *takenSpare
	if r.isFirstCheckout(id, w, saved) {
		spare = r.takeSpare(ctx, w.Project, saved.tree)
		defer spare.release()
	}
	start, err := r.startOf(ctx, id, w, tip, &saved)
	if err != nil {
		return nil, err
	}
	if err := r.build(ctx, id, w, s.path, start, &saved, spare); err != nil {
		ctx := context.WithoutCancel(ctx)
		undo := r.eraseKeepingSubmodules(ctx, id, r.locate(s.path))
		if tip == "" && undo == nil {
			undo = r.deleteBranch(ctx, id, w.Branch, saved.head)
		}
		err = explain(err, "Git could not make the task's worktree:")
		if undo != nil {
			err = errors.Join(err, undo)
		}
		return nil, err
	}
	return append(saved.warnings, r.attach(w)...), nil
}

// startOf returns what the new worktree checks out: the task's branch, made if
// need be, or else the commit that the work stands on.
func (r *Repo) startOf(ctx context.Context, id task.ID, w task.Workspace, tip string, saved *work) (string, error) {
	if tip == "" {
		// Not cancellable, so that we know whether there is a branch to undo.
		err := r.createBranch(context.WithoutCancel(ctx), id, w, saved.head)
		return w.Branch, explain(err, "Git could not make the branch "+w.Branch+":")
	}
	if tip != saved.head {
		saved.warn("The task had left its branch %s, so the worktree was rebuilt on a detached HEAD. The branch is as it was.", w.Branch)
		return saved.head, nil
	}
	folder, err := r.checkoutOf(ctx, w.Branch)
	if folder != "" {
		saved.warn("The branch %s is checked out at %s, so the worktree was rebuilt on a detached HEAD.", w.Branch, folder)
		return saved.head, err
	}
	return w.Branch, err
}

// DropHalfMade erases a worktree that a crash left half made or half deleted.
// Ensure brings it back with all that was saved.
func (r *Repo) DropHalfMade(ctx context.Context, id task.ID, w task.Workspace) error {
	if s := r.locate(w.Worktree); s.condition == halfMade {
		return r.clear(ctx, id, w, s)
	}
	return nil
}

// clear erases what is left of an absent or half-made worktree, after saving
// anything that exists only there.
func (r *Repo) clear(ctx context.Context, id task.ID, w task.Workspace, s worktreeState) error {
	if s.gitDir == "" {
		return nil
	}
	// The entry may be too broken to read, and then it holds nothing to save.
	if head, _ := r.head(ctx, s.gitDir); head != "" && head != w.BaseCommit && head != w.Head {
		if err := r.keep(ctx, id, head); err != nil {
			return err
		}
	}
	if s.condition == halfMade && exists(s.path) {
		if found, err := r.snapshot(ctx, w, s); err == nil {
			if _, err := r.record(ctx, id, found, "half-made"); err != nil {
				return err
			}
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return r.eraseKeepingSubmodules(ctx, id, s)
}

// isFirstCheckout is true of one that holds nothing of the agent's.
func (r *Repo) isFirstCheckout(id task.ID, w task.Workspace, saved work) bool {
	return saved.tree == w.BaseCommit && !exists(r.keptSubmodulesFolder(id))
}

// build makes the worktree, from the spare unless that is nil.
func (r *Repo) build(ctx context.Context, id task.ID, w task.Workspace, path, start string, saved *work, spare *takenSpare) error {
	s, err := r.register(ctx, path, start)
	if err != nil {
		return err
	}
	// A first checkout may need the user's credentials.
	if err := r.confine(&s, w.Confined && !r.isFirstCheckout(id, w, *saved), w.Branch); err != nil {
		return err
	}
	hooks, err := r.hooksDir(ctx)
	if err != nil {
		return err
	}
	filled, err := spare.moveTo(ctx, s)
	if err != nil {
		return err
	}
	if filled {
		err = r.trustCheckout(ctx, r.at(s))
	} else {
		err = r.fill(ctx, s, saved.tree)
	}
	if err != nil {
		return err
	}
	if err := r.restoreSubmoduleRepos(id, s); err != nil {
		return err
	}
	if err := r.restoreSubmodules(ctx, s); err != nil {
		return err
	}
	if !w.NoSubmodules {
		if err := r.fillSubmodules(ctx, s, saved); err != nil {
			return err
		}
	}
	if saved.tree != saved.head {
		if err := r.unstage(ctx, s, saved); err != nil {
			return err
		}
	}
	if err := r.confine(&s, w.Confined, w.Branch); err != nil {
		return err
	}
	err = Place{r, s, w}.runCheckoutHook(ctx, hooks, saved.head)
	if said, failed := complaint(err); failed {
		saved.warn("The post-checkout hook failed, but the worktree is complete. It said:\n%s", said)
	} else if err != nil {
		return err
	}
	if err := os.Rename(filepath.Join(s.gitDir, lockFile), filepath.Join(s.gitDir, madeFile)); err != nil {
		return err
	}
	_ = forgetSavedSubmodules(s) // The next Ensure tries again.
	return nil
}

// unstage turns a checked-out checkpoint back into uncommitted work.
func (r *Repo) unstage(ctx context.Context, s worktreeState, saved *work) error {
	git := r.at(s)
	changed, err := git.text(ctx, "diff-tree", "-r", "-z", "--name-only", "--diff-filter=d", "--ignore-submodules", saved.head, saved.tree)
	if err != nil {
		return err
	}
	// A sparse checkout has skipped the files outside its patterns.
	if err := git.withInput(changed).run(ctx, "checkout-index", "--force", "--ignore-skip-worktree-bits", "-z", "--stdin"); err != nil {
		return err
	}
	ignored, err := trackedIgnored(ctx, git)
	if err != nil {
		return err
	}
	added, err := r.pathsWithStatus(ctx, saved.head, saved.tree, "A")
	if err != nil {
		return err
	}
	err = r.resetMixed(ctx, s, saved.head, saved.head)
	if err != nil {
		return err
	}
	// A new submodule is part of the work only while it is staged.
	return r.stage(ctx, s, ignored, slices.DeleteFunc(added, func(path string) bool { return !exists(filepath.Join(s.path, path, ".git")) }))
}
