package worktree

import (
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"drover/convoy/task"
)

// readyToAdvance is readyCheckout for a target that must still be where it was.
func (r *Repo) readyToAdvance(ctx context.Context, target branch, commit string) (checkout string, err error) {
	if now, err := r.findBranch(ctx, target.name); err != nil {
		return "", err
	} else if now != target {
		return "", ErrTargetMoved
	}
	return r.readyCheckout(ctx, target, commit)
}

// advance moves the target on to commit, with its checkout if it has one.
func (r *Repo) advance(ctx context.Context, target branch, commit string) error {
	checkout, err := r.readyToAdvance(ctx, target, commit)
	if err != nil {
		return err
	}
	// Stopping from here on could leave the user's checkout half updated.
	ctx = context.WithoutCancel(ctx)
	switch {
	case checkout != "":
		git := r.inCheckout(checkout).withEnv("GIT_REFLOG_ACTION=drover merge", "DROVER_MERGE_OPTIONS=--ff")
		// The user's options may say --squash. Unlike -c, this takes a name with = in it.
		git.options = append(slices.Clip(git.options), "--config-env=branch."+target.name+".mergeOptions=DROVER_MERGE_OPTIONS")
		var said string
		said, err = git.withoutMaintenance().stream(ctx, io.Discard, "merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures", commit)
		if err == nil {
			hookLogOf(ctx).note(said) // The post-merge hook's.
		}
	case target.remoteRef != "":
		if err = r.updateRefs(ctx, "create "+heads+target.name, commit); err == nil {
			// The work has landed; a missing upstream is only a nuisance.
			_ = r.locks.admin.do(ctx, func() error {
				return r.main.run(ctx, "branch", "--set-upstream-to="+target.remoteRef, "--", target.name)
			})
		}
	default:
		err = r.updateRefs(ctx, "update "+heads+target.name, commit, target.commit)
	}
	if err == nil {
		return nil
	}
	if now, _ := r.findBranch(ctx, target.name); now != target {
		return ErrTargetMoved
	}
	if refusal := overwriting(err, checkout); refusal != nil {
		return refusal
	}
	return explain(err, "Git could not move "+target.name+", so nothing was merged:")
}

// overwriting returns a refusal if Git stopped in order to spare files in a folder.
func overwriting(err error, folder string) error {
	said, _ := complaint(err)
	if !strings.Contains(said, "would be overwritten") && !strings.Contains(said, "would lose untracked") && !strings.Contains(said, "not uptodate") {
		return nil
	}
	return task.Refuse(task.CodeUncommitted, "This would overwrite your own files in %s. Commit or move them, then try again.\n%s", folder, said)
}

// checkoutOf returns the folder where a branch is checked out, or "".
func (r *Repo) checkoutOf(ctx context.Context, name string) (string, error) {
	var facts []string
	err := r.locks.admin.do(ctx, func() (err error) {
		facts, err = r.main.list(ctx, "worktree", "list", "--porcelain", "-z")
		return err
	})
	var folder string
	var linked bool
	for i, fact := range facts {
		if listed, ok := strings.CutPrefix(fact, "worktree "); ok {
			folder = realPath(listed)
			linked = i > 0
			// Git lists a separate Git directory, such as a submodule's, in place of its checkout.
			if folder == r.gitDir {
				folder = r.path
			}
		} else if fact == "branch "+heads+name && exists(folder) && (!linked || r.mayHold(ctx, folder, name)) {
			return folder, err
		}
	}
	return "", err
}

// rebasing reports whether any checkout is rebasing a branch. Its HEAD is then
// detached, but it will overwrite the branch when it finishes or aborts.
func (r *Repo) rebasing(name string) bool {
	return slices.ContainsFunc(append(r.entries(), r.common), func(gitDir string) bool {
		return readLine(gitDir, "rebase-merge", "head-name") == heads+name || readLine(gitDir, "rebase-apply", "head-name") == heads+name
	})
}

// readyCheckout returns where the target is checked out, or "", and refuses if
// that checkout cannot take the merged tree without harm.
func (r *Repo) readyCheckout(ctx context.Context, target branch, merged string) (string, error) {
	if r.rebasing(target.name) {
		return "", task.Refuse(task.CodeWrongState, "%s is in the middle of a rebase. Finish or abort it, then try again.", target.name)
	}
	folder, err := r.checkoutOf(ctx, target.name)
	if err != nil || folder == "" {
		return "", err
	}
	git := r.inCheckout(folder)
	gitDir := r.gitDir
	if folder != r.path {
		gitDir, err = git.text(ctx, "rev-parse", "--absolute-git-dir")
		if err != nil {
			return "", err
		}
	}
	if operation := unfinished(gitDir); operation != "" {
		return "", task.Refuse(task.CodeWrongState, "Your checkout at %s is in the middle of a %s. Finish or abort it, then try again.", folder, operation)
	}
	if lock := filepath.Join(gitDir, "index.lock"); exists(lock) {
		return "", task.Refuse(task.CodeWrongState, "Git's index is locked in your checkout. If no Git command is running there, delete %s, then try again.", lock)
	}
	files, err := r.overlap(ctx, git, target.commit, merged)
	if err == nil && len(files) > 0 {
		err = refuseFiles(task.CodeUncommitted, "This would overwrite your uncommitted changes to %s. Commit, stash or move them, then try again.", files)
	}
	return folder, err
}
