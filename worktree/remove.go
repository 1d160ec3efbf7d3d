package worktree

import (
	"context"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"drover/convoy/task"
)

// Ignored lists what is in the worktree but not in a checkpoint: ignored files and nested repositories,
// in submodules too, and very large untracked files. A folder is listed once, with a final slash.
func (r *Repo) Ignored(ctx context.Context, w task.Workspace) ([]string, error) {
	s := r.locate(w.Worktree)
	if s.condition != sound {
		return nil, nil
	}
	paths, err := r.ignoredPaths(ctx, s)
	if err != nil {
		return nil, err
	}
	if paths, err = r.withoutHookFiles(ctx, s, withoutAttachments(w, paths)); err != nil {
		return nil, err
	}
	// A copied file is in no checkpoint, even if it is no longer ignored.
	for _, copied := range r.copies(s) {
		listed := func(path string) bool {
			return path == copied || strings.HasSuffix(path, "/") && strings.HasPrefix(copied, path)
		}
		if !slices.ContainsFunc(paths, listed) && exists(filepath.Join(s.path, copied)) {
			paths = append(paths, copied)
		}
	}
	files, err := listFiles(ctx, r.at(s), "--others")
	if err != nil {
		return nil, err
	}
	large, err := largeAmong(ctx, r.at(s), files.untracked)
	if err != nil {
		return nil, err
	}
	inside, err := r.ignoredInSubmodules(ctx, s)
	return slices.Sorted(slices.Values(slices.Concat(paths, large, reposAmong(files.untracked), inside))), err
}

func (r *Repo) ignoredPaths(ctx context.Context, s worktreeState) ([]string, error) {
	return listIgnored(ctx, r.at(s))
}

func listIgnored(ctx context.Context, git caller) (paths []string, err error) {
	status, err := git.list(ctx, "status", "--porcelain", "-z", "--no-renames", "--ignored=matching", "--untracked-files=normal", "--ignore-submodules=all")
	for _, entry := range status {
		if path, ok := strings.CutPrefix(entry, "!! "); ok {
			paths = append(paths, path)
		}
	}
	return paths, err
}

// Remove deletes the task's worktree and branch, if Drover made them. Its
// checkpoints stay, so Ensure can bring it back. Work newer than w.Checkpoint
// is checkpointed as "removed" first. Ignored files are deleted.
func (r *Repo) Remove(ctx context.Context, id task.ID, w task.Workspace) error {
	if !exists(r.common) {
		return missingFolder(r.path)
	}
	if err := r.eraseScratches(ctx, w); err != nil {
		return err
	}
	var err error
	switch s := r.locate(w.Worktree); s.condition {
	case foreign:
		return foreignFolder(w.Worktree)
	case sound:
		err = r.removeSound(ctx, id, w, s)
	default:
		err = r.clear(ctx, id, w, s)
	}
	if err != nil {
		return err
	}
	return r.removeBranch(ctx, id, w)
}

func (r *Repo) removeSound(ctx context.Context, id task.ID, w task.Workspace, s worktreeState) error {
	submodules, err := r.absorbSubmodules(ctx, s)
	if err != nil {
		return err
	}
	if err := r.checkNested(ctx, s, submodules); err != nil {
		return err
	}
	found, err := r.snapshot(ctx, w, s)
	if err != nil {
		return err
	}
	if found.unreadable {
		return unreadableFiles(s.path)
	}
	if saved, _ := r.treeOf(ctx, w.Checkpoint); saved != found.tree || w.Head != found.head {
		if _, err := r.record(ctx, id, found, "removed"); err != nil {
			return err
		}
	}
	keep, err := r.saveSubmodules(ctx, s, submodules)
	if err != nil {
		return err
	}
	if keep {
		return r.eraseKeepingSubmodules(ctx, id, s)
	}
	return r.erase(ctx, s)
}

// checkNested refuses if a repository inside the worktree, other than the
// submodules that can be saved, holds work that would be lost.
func (r *Repo) checkNested(ctx context.Context, s worktreeState, submodules []savedSubmodule) error {
	var atRisk []string
	err := filepath.WalkDir(s.path, func(name string, entry fs.DirEntry, _ error) error {
		if entry == nil || entry.Name() != ".git" || filepath.Dir(name) == s.path {
			return ctx.Err()
		}
		path := slashed(s.path, filepath.Dir(name))
		if slices.ContainsFunc(submodules, func(saved savedSubmodule) bool { return saved.Path == path }) {
			return nil
		}
		in := r.innerAt(s, path)
		// Some tools leave an empty .git in their caches, which is no repository.
		if !entry.IsDir() && readLine(name) == "" {
			return nil
		}
		edited, err := in.edited(ctx)
		if err != nil {
			return err
		}
		unpushed, err := in.unpushed(ctx, "--exclude=refs/tags/*", "--all")
		if err != nil {
			return err
		}
		if edited || unpushed && entry.IsDir() {
			atRisk = append(atRisk, path)
		}
		if entry.IsDir() {
			return filepath.SkipDir
		}
		return nil
	})
	if err == nil && atRisk != nil {
		err = refuseFiles(task.CodeWrongState, "The worktree was kept, because a repository inside it has work that exists nowhere else: %s. Commit and push that work, or move or delete the folder, then try again.", atRisk)
	}
	return err
}

func (r *Repo) removeBranch(ctx context.Context, id task.ID, w task.Workspace) error {
	tip, _, err := r.ownBranch(ctx, id, w.Branch)
	if err != nil || tip == "" {
		return err
	}
	// A branch that the user has checked out is now theirs to delete.
	if folder, err := r.checkoutOf(ctx, w.Branch); err != nil || folder != "" || r.rebasing(w.Branch) {
		return err
	}
	if tip != w.Head || w.Checkpoint == "" {
		if err := r.keep(ctx, id, tip); err != nil {
			return err
		}
	}
	return r.locks.admin.do(ctx, func() error { return r.deleteBranch(ctx, id, w.Branch, tip) })
}
