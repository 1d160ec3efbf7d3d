package worktree

import (
	"context"
	"strings"

	"drover/convoy/task"
)

// findLanding looks for the work in the target and then in its upstream: by
// Drover's receipt, by ancestry, or by content, which finds a squash.
func (r *Repo) findLanding(ctx context.Context, w task.Workspace, f Forecast) (landed Landed, in string, err error) {
	if landed, err = r.findReceipt(ctx, w, f.work, f.Onto); err != nil {
		return Landed{}, "", err
	}
	if landed.Commit == "" {
		landed, err = r.landedByOthers(ctx, w, f)
	}
	if err != nil || landed.Commit != "" {
		return landed, f.Target, err
	}
	upstream, err := r.upstreamOf(ctx, f.Target)
	if err != nil || upstream.commit == "" || upstream.commit == f.Onto {
		return Landed{}, "", err
	}
	if in, err := r.contains(ctx, f.Onto, upstream.commit); err != nil || in {
		return Landed{}, "", err
	}
	if f, err = r.forecast(ctx, w, f.checkpoint, upstream); err != nil {
		return Landed{}, "", ctx.Err() // An upstream with no history in common holds nothing.
	}
	landed, err = r.landedByOthers(ctx, w, f)
	if landed.Commit == "" {
		return Landed{}, "", err
	}
	return landed, upstream.name, err
}

// upstreamOf returns the remote branch that a local one follows, if there is one.
func (r *Repo) upstreamOf(ctx context.Context, name string) (branch, error) {
	ref, err := r.main.text(ctx, "for-each-ref", "--count=1", "--format=%(upstream)", heads+name)
	if err != nil || !strings.HasPrefix(ref, remotes) {
		return branch{}, err
	}
	commit, err := r.tip(ctx, ref)
	return branch{name: strings.TrimPrefix(ref, remotes), commit: commit}, err
}

func (r *Repo) landedByOthers(ctx context.Context, w task.Workspace, f Forecast) (landed Landed, err error) {
	switch {
	case f.Behind == 0 && len(f.Changed) > 0:
	case len(f.Changed) == 0:
		return r.landedAsItWas(ctx, w, f)
	case f.Tree == "":
		landed.Commit, err = r.onceHeld(ctx, f)
	default:
		var before string
		if before, err = r.treeOf(ctx, f.Onto); err == nil && before == f.Tree {
			landed.Commit, err = r.firstHolding(ctx, f.Onto, f.checkpoint)
		}
	}
	if err == nil && landed.Commit != "" {
		landed.Onto = f.Fork
	}
	return landed, err
}

// landedAsItWas tells a task whose own commits were merged from one that has no changes.
func (r *Repo) landedAsItWas(ctx context.Context, w task.Workspace, f Forecast) (Landed, error) {
	if w.Stat.Files == 0 || w.Checkpoint == "" || f.Fork == w.BaseCommit {
		return Landed{}, nil
	}
	if measured, err := r.treeOf(ctx, w.Checkpoint); err != nil || measured != f.work {
		return Landed{}, err
	}
	commit, err := r.firstHolding(ctx, f.Onto, f.checkpoint)
	if err != nil {
		return Landed{}, err
	}
	parent, err := r.main.resolve(ctx, commit+"^")
	if commit == f.Fork || parent == f.Fork {
		return Landed{Commit: f.Fork, Onto: w.BaseCommit}, err // a fast-forward
	}
	return Landed{Commit: commit, Onto: parent}, err
}

// onceHeld finds a commit that brought the work, whose lines the target has
// changed again since. Such a commit touches every one of the task's files.
func (r *Repo) onceHeld(ctx context.Context, f Forecast) (string, error) {
	const most = 20
	out, err := r.main.text(ctx, "rev-list", "--first-parent", "--reverse", f.Onto, "^"+f.checkpoint, "--", ":(literal)"+f.Changed[0])
	commits := strings.Fields(out)
	for _, commit := range commits[:min(len(commits), most)] {
		if held, err := r.holds(ctx, commit, f.checkpoint); err != nil || held {
			return commit, err
		}
	}
	return "", err
}

// holds reports whether merging changes into commit would alter nothing.
func (r *Repo) holds(ctx context.Context, commit, changes string) (bool, error) {
	merged, conflicts, err := r.mergeTree(ctx, commit, changes)
	if exitCode(err) != 0 || conflicts != nil {
		return false, nil // Git also fails on unrelated histories.
	}
	if err != nil {
		return false, err
	}
	tree, err := r.treeOf(ctx, commit)
	return tree == merged, err
}

// firstHolding bisects the history of target, which holds the checkpoint's
// changes, for the commit that brought them.
func (r *Repo) firstHolding(ctx context.Context, target, checkpoint string) (string, error) {
	out, err := r.main.text(ctx, "rev-list", "--first-parent", target, "^"+checkpoint, "--")
	if err != nil || out == "" {
		return target, err
	}
	commits := strings.Fields(out) // newest first
	for len(commits) > 1 {
		middle := len(commits) / 2
		held, err := r.holds(ctx, commits[middle], checkpoint)
		if err != nil {
			return "", err
		}
		if held {
			commits = commits[middle:]
		} else {
			commits = commits[:middle]
		}
	}
	return commits[0], nil
}
