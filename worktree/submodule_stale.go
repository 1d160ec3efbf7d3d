package worktree

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"drover/convoy/task"
)

// Git's merge, rebase, pull and revert move the pointer to a submodule, and leave its
// checkout where it was. That would count as the task's change, and take the move back.

// staleSubmodules lists the submodules whose pointer has moved without them.
func (r *Repo) staleSubmodules(ctx context.Context, w task.Workspace) ([]string, error) {
	s := r.locate(w.Worktree)
	if s.condition != sound || !exists(filepath.Join(s.path, ".gitmodules")) {
		return nil, nil
	}
	return r.submodulesWhere(ctx, s, func(path string, in inner) (bool, error) {
		// A pointer in conflict, or a repository that Git cannot read, shows nothing.
		pointer, _ := r.at(s).resolve(ctx, ":0:"+path)
		head, _ := in.git.resolve(ctx, "HEAD")
		if pointer == "" || head == "" || pointer == head {
			return false, ctx.Err()
		}
		log, _ := in.git.text(ctx, "rev-list", "--walk-reflogs", "HEAD", "--")
		visited := strings.Fields(log)
		// The oldest entry is the clone's, which checks nothing out.
		if len(visited) == 0 || slices.Contains(visited[:len(visited)-1], pointer) {
			// Someone moved it away from the pointer.
			return false, ctx.Err()
		}
		for _, earlier := range append([]string{w.BaseCommit, w.Head}, w.TakenIn...) {
			if earlier == "" {
				continue
			}
			if was, _ := r.main.resolve(ctx, earlier+":"+path); was == head {
				return true, nil
			}
		}
		return false, ctx.Err()
	})
}

// CatchUpSubmodules checks out the submodules whose pointer has moved without them.
func (r *Repo) CatchUpSubmodules(ctx context.Context, w task.Workspace) error {
	stale, err := r.staleSubmodules(ctx, w)
	for _, path := range stale {
		// After a failure, checkSubmodulesCaughtUp keeps the work from leaving.
		_ = r.checkOutSubmodule(ctx, w, path)
	}
	return err
}

// checkOutSubmodule moves a submodule to the commit that the worktree's index points at.
func (r *Repo) checkOutSubmodule(ctx context.Context, w task.Workspace, path string) error {
	s := r.locate(w.Worktree)
	_, err := r.inFolderOf(s, s.path).online(ctx, r.git.patience(), "submodule", "update", "--init", "--recursive", "--checkout", "--progress", "--", ":(literal)"+path)
	return err
}

func (r *Repo) checkSubmodulesCaughtUp(ctx context.Context, w task.Workspace) error {
	stale, err := r.staleSubmodules(ctx, w)
	if err == nil && stale != nil {
		err = refuseFiles(task.CodeWrongState, "The task's branch has moved a submodule whose files are still the old ones: %s. Run `git submodule update` in the task's worktree, or `git add` the submodule to keep the old commit, then try again.", stale)
	}
	return err
}
