package worktree

import (
	"cmp"
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"drover/convoy/task"
)

// The identity on commits that are Drover's own records.
const (
	ownName  = "Drover"
	ownEmail = "drover@localhost"
)

// Checkpoint is a commit of a whole worktree.
type Checkpoint struct {
	// Head is the worktree's HEAD, and the first parent of Commit.
	Commit, Tree, Head string
	// Fork is the commit or tree that the task's work starts from, and TakenIn is for the workspace's record.
	Fork    string
	TakenIn []string
	// Stat measures all of the task's work, as Current does.
	Stat     task.Stat
	Warnings []string
	// Large are the untracked files that were left out because of their size.
	Large []string
	// Inventory is nil unless it was asked for, and could be taken.
	Inventory *Inventory
}

// Checkpoint commits the whole worktree under refs/drover/<id>/<label>, touching
// no index, branch or hook. If the folder is gone or half made, it commits what
// Ensure would put back. A commit that had the label before is kept.
func (r *Repo) Checkpoint(ctx context.Context, id task.ID, w task.Workspace, label string) (Checkpoint, error) {
	return retry(ctx, func() (Checkpoint, error) { return r.tryCheckpoint(ctx, id, w, label, false) })
}

// CheckpointWithInventory takes both side by side, which is quicker than one after the other.
func (r *Repo) CheckpointWithInventory(ctx context.Context, id task.ID, w task.Workspace, label string) (Checkpoint, error) {
	return retry(ctx, func() (Checkpoint, error) { return r.tryCheckpoint(ctx, id, w, label, true) })
}

func (r *Repo) tryCheckpoint(ctx context.Context, id task.ID, w task.Workspace, label string, withInventory bool) (Checkpoint, error) {
	s := r.locate(w.Worktree)
	moved, err := r.savePrivateWork(ctx, id, s)
	if err != nil {
		return Checkpoint{}, err
	}
	var search *extraSearch
	found, err := r.workToSave(ctx, w, s, func() {
		if withInventory {
			search = Place{r, s, w}.beginSearch(ctx)
		}
	})
	if err != nil {
		return Checkpoint{}, err
	}
	var inventory *Inventory
	var commit string
	var recording errgroup.Group
	recording.Go(func() (err error) {
		commit, err = r.record(ctx, id, found, label)
		return err
	})
	if search != nil {
		recording.Go(func() error {
			// Whoever needs the inventory meets a failure again.
			if taken, err := search.inventory(ctx, found.tree); err == nil {
				inventory = &taken
			}
			return nil
		})
	}
	var changes task.Changes
	from, err := r.findStart(ctx, w, found, "")
	if err == nil {
		changes, err = r.Changes(ctx, from.files, found.tree)
	}
	if err := cmp.Or(recording.Wait(), err); err != nil {
		return Checkpoint{}, err
	}
	if s.condition == foreign {
		found.warn("The folder %s is no longer a worktree of this repository, so the checkpoint holds only what was saved before.", s.path)
	}
	if s.condition == sound {
		if operation := unfinished(s.gitDir); operation != "" {
			found.warn("The worktree is in the middle of a %s. The checkpoint holds its files as they are now.", operation)
		}
		edited, err := r.editedSubmodules(ctx, s)
		if err != nil {
			return Checkpoint{}, err
		}
		if edited != nil {
			found.warn("Uncommitted edits inside a submodule are not checkpointed or merged: %s.", names(edited))
		}
	}
	return Checkpoint{
		Commit: commit, Tree: found.tree, Head: found.head, Fork: from.files, TakenIn: from.takenIn,
		Stat: changes.Stat, Warnings: append(found.warnings, moved...), Large: found.large, Inventory: inventory,
	}, nil
}

// Current returns the two trees between which all of the task's work lies:
// committed, uncommitted and untracked. Changes that came from a newer target,
// by merge or rebase, are on both sides.
func (r *Repo) Current(ctx context.Context, w task.Workspace) (from, to string, err error) {
	var s worktreeState
	if w.Merged == "" {
		s = r.locate(w.Worktree)
	}
	found, err := r.workAt(ctx, w, s)
	if err != nil {
		return "", "", err
	}
	if from, err = r.forkPoint(ctx, w, found); err != nil {
		return "", "", err
	}
	from, err = r.treeOf(ctx, from)
	return from, found.tree, err
}

// record commits work under a label.
func (r *Repo) record(ctx context.Context, id task.ID, found work, label string) (string, error) {
	if !found.inRepository {
		if err := r.admit(ctx, found.tree, found.head, found.merging); err != nil {
			return "", err
		}
	}
	git := r.main.withoutStore().withoutHooks()
	commit, err := commitAsDrover(ctx, git, "Checkpoint "+label+" of task "+string(id), found.tree, found.head, found.merging)
	if err != nil {
		return "", err
	}
	ref := taskRef(id, label)
	r.remember(commit, found.tree)
	taken := git.run(ctx, "update-ref", ref, commit, "")
	if taken == nil {
		return commit, nil
	}
	earlier, err := r.tip(ctx, ref)
	if err != nil || earlier == "" {
		return "", errors.Join(taken, err)
	}
	if err := r.keep(ctx, id, earlier); err != nil {
		return "", err
	}
	return commit, git.run(ctx, "update-ref", ref, commit, earlier)
}

// ownCommit makes a commit of Drover's in the store.
func (r *Repo) ownCommit(ctx context.Context, message, tree string, parents ...string) (string, error) {
	commit, err := commitAsDrover(ctx, r.main, message, tree, parents...)
	if err != nil {
		return "", err
	}
	r.noteTree(commit, tree)
	return commit, nil
}

// commitAsDrover needs no identity and never signs. Empty parents are skipped.
func commitAsDrover(ctx context.Context, git caller, message, tree string, parents ...string) (string, error) {
	args := []string{"commit-tree", "--no-gpg-sign", "-m", message}
	for _, parent := range parents {
		if parent != "" {
			args = append(args, "-p", parent)
		}
	}
	return git.withEnv("GIT_AUTHOR_NAME="+ownName, "GIT_AUTHOR_EMAIL="+ownEmail,
		"GIT_COMMITTER_NAME="+ownName, "GIT_COMMITTER_EMAIL="+ownEmail).text(ctx, append(args, tree)...)
}

// forkPoint returns the commit or tree that the task's change is measured from.
func (r *Repo) forkPoint(ctx context.Context, w task.Workspace, found work) (string, error) {
	s, err := r.findStart(ctx, w, found, "")
	return s.files, err
}
