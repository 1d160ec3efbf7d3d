package worktree

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"drover/convoy/task"
)

// history makes the commits of a landing, and returns the last. Whatever the
// method, its tree is the forecast's.
func (r *Repo) history(ctx context.Context, w task.Workspace, l Landing, f Forecast) (string, error) {
	last := draft{tree: f.Tree, parent: f.Onto, message: l.Message}
	var err error
	if l.Method != task.Squash {
		if err := r.checkCopiesUncommitted(ctx, w, l.Checkpoint); err != nil {
			return "", err
		}
	}
	switch l.Method {
	case task.MergeCommit:
		if last.joins, err = r.sideToJoin(ctx, w, f, l.Message); err != nil {
			return "", err
		}
		if !strings.HasPrefix(l.Message, "Merge ") {
			last.message = fmt.Sprintf("Merge branch '%s' into %s\n\n%s", withoutTitle(w.Branch), f.Target, l.Message)
		}
	case task.Rebase:
		return r.rebase(ctx, w, f, l.Message)
	}
	return r.lastUserCommit(ctx, w, last)
}

// sideToJoin returns the second parent of a merge commit. That is the task's branch,
// unless its history would bring the target commits that are not the task's own.
func (r *Repo) sideToJoin(ctx context.Context, w task.Workspace, f Forecast, message string) (string, error) {
	foreign, err := r.countMissing(ctx, slices.Concat(f.start.ancestors, f.start.copies), f.Onto)
	if err != nil {
		return "", err
	}
	if foreign > 0 {
		return r.rebase(ctx, w, f, message)
	}
	return r.commitWork(ctx, w, f.checkpoint, message)
}

// unpack returns the commit that a checkpoint stands on, and its uncommitted
// work as a draft, which is nil if there is none.
func (r *Repo) unpack(ctx context.Context, checkpoint string) (head string, uncommitted *draft, err error) {
	out, err := r.askHistory(ctx, []string{checkpoint}, "rev-parse", checkpoint+"^{tree}", checkpoint+"^^{tree}", checkpoint+"^@")
	facts := strings.Fields(out)
	switch {
	case err != nil:
		return "", nil, err
	case len(facts) > 3:
		uncommitted = &draft{tree: facts[0], parent: facts[2], joins: facts[3]}
	case facts[0] != facts[1]:
		uncommitted = &draft{tree: facts[0], parent: facts[2]}
	}
	return facts[2], uncommitted, nil
}

// commitWork returns a commit of the user's that holds all of a checkpoint.
func (r *Repo) commitWork(ctx context.Context, w task.Workspace, checkpoint, message string) (string, error) {
	head, uncommitted, err := r.unpack(ctx, checkpoint)
	if err != nil || uncommitted == nil {
		return head, err
	}
	uncommitted.message = message
	return r.userCommit(ctx, w, *uncommitted)
}

// Commits returns the task's own commits that the target lacks, oldest first,
// and whether it has uncommitted work too.
func (r *Repo) Commits(ctx context.Context, f Forecast) (commits []string, uncommitted bool, err error) {
	for _, c := range f.ownCommits() {
		commits = append(commits, c.id)
	}
	_, rest, err := r.unpack(ctx, f.checkpoint)
	return commits, rest != nil, err
}

// ownCommits leaves out merges, and the checkpoint itself.
func (f Forecast) ownCommits() []commitFacts {
	return slices.DeleteFunc(slices.Clone(f.start.own), func(c commitFacts) bool { return c.id == f.checkpoint || len(c.parents) > 1 })
}

// rebase makes the task's commits again on the target, and one more for the rest of its work.
func (r *Repo) rebase(ctx context.Context, w task.Workspace, f Forecast, message string) (string, error) {
	hooksChanged := false
	tip, misfit, err := r.replay(ctx, f, func(d draft) (string, error) {
		// The checkpoint of another task, which this one started from, has no author to keep.
		if slices.Contains(d.author, "GIT_AUTHOR_EMAIL="+ownEmail) {
			d.author = nil
			d.message = message
		}
		commit, err := r.userCommit(ctx, w, d)
		// A commit keeps its own files, or the later ones would no longer apply.
		if changes, changed := errors.AsType[*HookChanges](err); changed {
			hooksChanged = true
			return r.remake(ctx, changes.commit, d)
		}
		return commit, err
	})
	if err != nil {
		return "", err
	}
	if misfit != "" {
		return "", task.Refuse(task.CodeInvalid, "The task's commit %.10s does not apply to the target by itself, though the work as a whole does. Choose squash, or update the task first.", misfit)
	}
	if hooksChanged {
		// What they change in the work as a whole goes into the task, and so into the last commit.
		if _, err := r.userCommit(ctx, w, draft{tree: f.Tree, parent: f.Onto, message: message}); err != nil {
			return "", err
		}
	}
	if tree, err := r.treeOf(ctx, tip); err != nil || tree == f.Tree {
		return tip, err
	}
	return r.lastUserCommit(ctx, w, draft{tree: f.Tree, parent: tip, message: message})
}

// replay makes the task's own commits again on the target. It stops at misfit, the first that does not apply.
func (r *Repo) replay(ctx context.Context, f Forecast, commit func(draft) (string, error)) (tip, misfit string, err error) {
	tip = f.Onto
	for _, c := range f.ownCommits() {
		d, fits, err := r.pick(ctx, c, tip)
		if err != nil || !fits {
			return tip, c.id, err
		}
		before, err := r.treeOf(ctx, tip)
		if err != nil {
			return "", "", err
		}
		if before != d.tree {
			tip, err = commit(d)
			if err != nil {
				return "", "", err
			}
		}
	}
	return tip, "", nil
}

// pick returns a commit as it would be on another parent.
func (r *Repo) pick(ctx context.Context, c commitFacts, onto string) (d draft, fits bool, err error) {
	out, err := r.main.text(ctx, "rev-list", "--max-count=1", "--no-commit-header", "--encoding=UTF-8", "--date=raw",
		"--format=%an%x00%ae%x00%ad%x00%B", c.id, "--")
	facts := strings.SplitN(out, "\x00", 4)
	if err != nil || len(facts) != 4 {
		return d, false, explain(err, "Git could not read the commit "+c.id+":")
	}
	parent, err := r.parentOf(ctx, c)
	if err != nil {
		return d, false, err
	}
	tree, conflicts, err := r.Graft(ctx, onto, parent, c.id)
	author := []string{"GIT_AUTHOR_NAME=" + facts[0], "GIT_AUTHOR_EMAIL=" + facts[1], "GIT_AUTHOR_DATE=@" + facts[2]}
	return draft{tree: tree, parent: onto, message: facts[3], author: author}, conflicts == nil, err
}

// Snapshot is Checkpoint for a look ahead: no ref keeps the commit, and it has no Stat.
func (r *Repo) Snapshot(ctx context.Context, w task.Workspace) (Checkpoint, error) {
	found, err := r.workAt(ctx, w, r.locate(w.Worktree))
	if err != nil {
		return Checkpoint{}, err
	}
	commit, err := r.ownCommit(ctx, "Snapshot", found.tree, found.head, found.merging)
	return Checkpoint{Commit: commit, Tree: found.tree, Head: found.head}, err
}

// Differences returns the tree of an earlier commit or tree, and the paths in which now differs from it.
func (r *Repo) Differences(ctx context.Context, earlier, now string) (tree string, paths []string, err error) {
	if tree, err = r.treeOf(ctx, earlier); err != nil || tree == now {
		return tree, nil, err
	}
	paths, err = r.changedPaths(ctx, tree, now)
	return tree, paths, err
}
