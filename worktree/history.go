package worktree

import (
	"context"
	"fmt"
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
		if last.joins, err = r.commitWork(ctx, w, l.Checkpoint, l.Message); err != nil {
			return "", err
		}
		if !strings.HasPrefix(l.Message, "Merge ") {
			last.message = fmt.Sprintf("Merge branch '%s' into %s\n\n%s", withoutTitle(w.Branch), f.Target, l.Message)
		}
	case task.Rebase:
		if last.parent, err = r.replay(ctx, w, f, l.Message); err != nil {
			return "", err
		}
		if tree, err := r.treeOf(ctx, last.parent); err != nil || tree == f.Tree {
			return last.parent, err
		}
	}
	return r.userCommit(ctx, w, last)
}

// unpack returns the commit that a checkpoint stands on, and its uncommitted
// work as a draft, which is nil if there is none.
func (r *Repo) unpack(ctx context.Context, checkpoint string) (head string, uncommitted *draft, err error) {
	out, err := r.main.text(ctx, "rev-parse", checkpoint+"^{tree}", checkpoint+"^^{tree}", checkpoint+"^@")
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
	head, rest, err := r.unpack(ctx, f.checkpoint)
	if err != nil {
		return nil, false, err
	}
	out, err := r.main.text(ctx, "rev-list", "--reverse", "--topo-order", "--no-merges", head, "^"+f.ours, "--")
	return strings.Fields(out), rest != nil, err
}

// replay makes the task's commits again on the target, as a rebase does.
func (r *Repo) replay(ctx context.Context, w task.Workspace, f Forecast, message string) (string, error) {
	commits, _, err := r.Commits(ctx, f)
	tip := f.Onto
	for _, commit := range commits {
		if tip, err = r.pick(ctx, w, commit, tip, message); err != nil {
			break
		}
	}
	return tip, err
}

func (r *Repo) pick(ctx context.Context, w task.Workspace, commit, onto, message string) (string, error) {
	out, err := r.main.text(ctx, "rev-list", "--max-count=1", "--no-commit-header", "--encoding=UTF-8", "--date=raw",
		"--format=%P%x00%an%x00%ae%x00%ad%x00%B", commit, "--")
	facts := strings.SplitN(out, "\x00", 5)
	if err != nil || len(facts) != 5 {
		return "", explain(err, "Git could not read the commit "+commit+":")
	}
	d := draft{parent: onto, message: message}
	// The checkpoint of another task, which this one started from, has no author to keep.
	if facts[2] != ownEmail {
		d.message = facts[4]
		d.author = []string{"GIT_AUTHOR_NAME=" + facts[1], "GIT_AUTHOR_EMAIL=" + facts[2], "GIT_AUTHOR_DATE=@" + facts[3]}
	}
	// With the commit's parent as its own, this makes the merge a cherry-pick.
	ours, err := r.ownCommit(ctx, "Replay", onto+"^{tree}", facts[0])
	if err != nil {
		return "", err
	}
	tree, conflicts, err := r.mergeTree(ctx, ours, commit)
	if conflicts != nil || exitCode(err) != 0 {
		return "", task.Refuse(task.CodeInvalid, "The task's commit %.10s does not apply to the target by itself, though the work as a whole does. Choose squash or merge instead of rebase.", commit)
	}
	if err != nil {
		return "", err
	}
	if before, err := r.treeOf(ctx, onto); err != nil || before == tree {
		return onto, err
	}
	d.tree = tree
	return r.userCommit(ctx, w, d)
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
