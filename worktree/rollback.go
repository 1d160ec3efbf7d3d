package worktree

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"drover/convoy/task"
)

// Rollback is a state to put a worktree in.
type Rollback struct {
	Tree string
	// Head, if set, is where the branch goes, and Merging the other side of a
	// merge that was not committed then.
	Head, Merging string
	// KeepIgnoring leaves a .gitignore as it is, if changing it would turn
	// ignored files into part of the work.
	KeepIgnoring bool
}

// RewindTo returns the rollback to a checkpoint, or to the workspace's base commit.
func (r *Repo) RewindTo(ctx context.Context, w task.Workspace, checkpoint string) (Rollback, error) {
	tree, err := r.treeOf(ctx, checkpoint)
	to := Rollback{Tree: tree, Head: checkpoint, KeepIgnoring: true}
	if err != nil || checkpoint == w.BaseCommit {
		return to, err
	}
	head, uncommitted, err := r.unpack(ctx, checkpoint)
	to.Head = head
	if uncommitted != nil {
		to.Merging = uncommitted.joins
	}
	return to, err
}

// UndoOf returns the rollback that reverses an earlier one, and spares what has
// been done to other files since.
func (r *Repo) UndoOf(ctx context.Context, w task.Workspace, done task.Rollback, now Checkpoint) (Rollback, error) {
	to, err := r.RewindTo(ctx, w, done.Before)
	if err != nil {
		return Rollback{}, err
	}
	to.KeepIgnoring = false
	switch {
	case done.Kind != task.CheckpointRewind:
		to.Head = ""
		to.Merging = ""
	case now.Head != done.Head:
		return Rollback{}, task.Refuse(task.CodeChanged, "The task's branch has moved since the rewind, so that cannot simply be undone. Rewind to the checkpoint from before it instead.")
	}
	undone, err := r.changedPaths(ctx, to.Tree, done.Tree)
	if err != nil {
		return Rollback{}, err
	}
	since, err := r.changedPaths(ctx, done.Tree, now.Tree)
	if err != nil {
		return Rollback{}, err
	}
	if both := pathsWhere(since, setOf(undone), true); both != nil {
		return Rollback{}, refuseFiles(task.CodeChanged, "Undo would overwrite later edits to %s. To go back all the same, rewind to the checkpoint from before it.", both)
	}
	to.Tree, err = r.takeFiles(ctx, now.Tree, to.Tree, undone)
	return to, err
}

// RollBack takes a worktree from the checkpoint that was just made of it to
// another state. It refuses, with nothing changed, rather than overwrite a file
// that the checkpoint does not hold.
func (r *Repo) RollBack(ctx context.Context, w task.Workspace, now Checkpoint, to Rollback) error {
	s := r.locate(w.Worktree)
	if err := r.checkRollback(ctx, w, s, now, to); err != nil {
		return err
	}
	// No sweep may take a file away while it is being checked out.
	if err := r.admit(ctx, to.Tree, to.Merging); err != nil {
		return err
	}
	var ignoredBy map[string]string
	if to.KeepIgnoring {
		ignored, err := r.at(s).list(ctx, "status", "--porcelain", "-z", "--no-renames", "--ignored=matching", "--untracked-files=all", "--ignore-submodules=all")
		if err != nil {
			return err
		}
		var paths []string
		for _, entry := range ignored {
			if path, ok := strings.CutPrefix(entry, "!! "); ok {
				paths = append(paths, "./"+path)
			}
		}
		if ignoredBy, err = r.ignoreFiles(ctx, s, paths); err != nil {
			return err
		}
	}

	ctx = context.WithoutCancel(ctx)
	return r.withIndex(r.at(s), filepath.Join(s.gitDir, "index"), func(git caller) error {
		files, err := listFiles(ctx, git, "--cached")
		if err != nil {
			return err
		}
		if _, err := unhideEdits(ctx, s, git, files); err != nil {
			return err
		}
		if err := git.run(ctx, "read-tree", "--reset", now.Tree); err != nil {
			return err
		}
		// Or Git would clear away all work outside a sparse checkout's patterns.
		git = git.withConfig("core.sparseCheckout=false")
		from, err := r.asGitSeesIt(ctx, s, git, now.Tree)
		if err != nil {
			return err
		}
		if err := r.carry(ctx, git, from, to.Tree); err != nil {
			return err
		}
		tree, err := r.ignoreAgain(ctx, s, git, now.Tree, to.Tree, ignoredBy)
		if err == nil && to.Head != "" {
			err = r.moveHead(ctx, s, now.Head, to.Head)
		}
		if err != nil {
			_ = r.carry(ctx, git, tree, now.Tree) // The first error is the one to report.
			return err
		}
		if to.Head != "" && exists(filepath.Join(s.gitDir, "info", "sparse-checkout")) {
			// This clears away only files that are as HEAD has them. If it fails, they stay.
			_ = r.at(s).run(ctx, "read-tree", "-m", "-u", "--no-recurse-submodules", "HEAD")
		}
		if to.Merging != "" {
			if err := os.WriteFile(filepath.Join(s.gitDir, "MERGE_HEAD"), []byte(to.Merging+"\n"), 0o644); err != nil {
				return err
			}
		}
		if err := r.mendIndex(ctx, s, git, now, tree); err != nil {
			return err
		}
		return r.unstageNormalising(ctx, w, now.Tree, tree)
	})
}

func (r *Repo) checkRollback(ctx context.Context, w task.Workspace, s worktreeState, now Checkpoint, to Rollback) error {
	if s.condition != sound {
		return foreignFolder(w.Worktree)
	}
	if err := checkUnlocked(s); err != nil {
		return err
	}
	if operation := unfinished(s.gitDir); to.Head != "" && operation != "" && operation != "merge" {
		return task.Refuse(task.CodeWrongState, "The worktree is in the middle of a %[1]s. Finish it, or run `git %[1]s --abort` there, then try again.", operation)
	}
	if to.Head != "" && to.Head != now.Head {
		if err := r.checkOwnBranch(ctx, w, s); err != nil {
			return err
		}
	}
	added, err := r.pathsWithStatus(ctx, now.Tree, to.Tree, "A")
	if err != nil {
		return err
	}
	deleted, err := r.pathsWithStatus(ctx, now.Tree, to.Tree, "D")
	var ignored []string
	leaving := setOf(deleted)
	for _, file := range added {
		ignored = append(ignored, inTheWay(s.path, file, leaving)...)
	}
	if ignored != nil {
		return refuseFiles(task.CodeUncommitted, "That would overwrite files that no checkpoint holds, such as ignored ones: %s. Move them, then try again.", ignored)
	}
	return err
}

// ignoreFiles returns, for each of the paths that is ignored, the file that says so.
func (r *Repo) ignoreFiles(ctx context.Context, s worktreeState, paths []string) (map[string]string, error) {
	sources := map[string]string{}
	if len(paths) == 0 {
		return sources, nil
	}
	out, err := r.at(s).withInput(strings.Join(paths, "\x00")).lookup(ctx, "check-ignore", "--no-index", "--verbose", "-z", "--stdin")
	// Source, line, pattern, path.
	for fields := strings.Split(out, "\x00"); len(fields) > 3; fields = fields[4:] {
		if !strings.HasPrefix(fields[2], "!") {
			sources[fields[3]] = fields[0]
		}
	}
	return sources, err
}

// ignoreAgain puts back the files that ignored what is now exposed, and returns
// the tree that the worktree then has.
func (r *Repo) ignoreAgain(ctx context.Context, s worktreeState, git caller, before, after string, ignoredBy map[string]string) (string, error) {
	var paths, needed []string
	for path := range ignoredBy {
		paths = append(paths, path)
	}
	still, err := r.ignoreFiles(ctx, s, paths)
	for path, source := range ignoredBy {
		if still[path] == "" {
			needed = append(needed, source)
		}
	}
	if err != nil || needed == nil {
		return after, err
	}
	tree, err := r.takeFiles(ctx, after, before, needed)
	if err != nil {
		return after, err
	}
	err = r.carry(ctx, git, after, tree)
	if err != nil {
		return after, err
	}
	return tree, nil
}

// mendIndex keeps the worktree's own index from contradicting a rollback: a
// staged copy would bring the change back with the next commit, and a restored
// file that Git ignores would be left out of the work.
func (r *Repo) mendIndex(ctx context.Context, s worktreeState, rolled caller, now Checkpoint, tree string) error {
	wanted, err := trackedIgnored(ctx, rolled)
	if err != nil {
		return err
	}
	staged, err := r.at(s).list(ctx, "diff-index", "--cached", "-z", "--name-only", "--ignore-submodules", "HEAD", "--")
	if err != nil {
		return err
	}
	changed, err := r.changedPaths(ctx, now.Tree, tree)
	if err != nil {
		return err
	}
	return r.stage(ctx, s, wanted, pathsWhere(staged, setOf(changed), true))
}

// trackedIgnored lists the ignored and the very large files that are part of the work only because an index holds them.
func trackedIgnored(ctx context.Context, git caller) ([]string, error) {
	ignored, err := git.list(ctx, "ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
	if err != nil {
		return nil, err
	}
	added, err := git.list(ctx, "diff-index", "--cached", "-z", "--name-only", "--no-renames", "--diff-filter=A", "HEAD", "--")
	large, _ := sizeAboveLimit(git.dir, added)
	return append(ignored, large...), err
}

// stage updates some paths in the worktree's own index, and adds the ignored files that it lacks.
func (r *Repo) stage(ctx context.Context, s worktreeState, ignored, paths []string) error {
	git := r.at(s).withConfig("core.safecrlf=false")
	if len(ignored) > 0 {
		tracked, err := trackedIgnored(ctx, git)
		if err != nil {
			return err
		}
		paths = slices.Concat(paths, pathsWhere(ignored, setOf(tracked), false))
	}
	if len(paths) == 0 {
		return nil
	}
	return git.withInput(strings.Join(paths, "\x00")).run(ctx, "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
}
