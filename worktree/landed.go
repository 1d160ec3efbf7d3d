package worktree

import (
	"context"
	"strings"

	"drover/convoy/task"
)

// findLanding looks for the work in the target and then in its upstream: by
// Drover's receipt, by ancestry, or by content, which finds a squash.
func (r *Repo) findLanding(ctx context.Context, w task.Workspace, f Forecast, upstream branch) (landed Landed, in string, err error) {
	if landed, err = r.findReceipt(ctx, w, f.work, f.Onto); err != nil {
		return Landed{}, "", err
	}
	if landed.Commit == "" {
		landed, err = r.landedByOthers(ctx, w, f)
	}
	if err != nil || landed.Commit != "" {
		return landed, f.Target, err
	}
	if f.BehindRemote == 0 {
		return Landed{}, "", nil
	}
	if f, err = r.forecast(ctx, w, f.checkpoint, upstream); err != nil {
		return Landed{}, "", err
	}
	landed, err = r.landedByOthers(ctx, w, f)
	if landed.Commit == "" {
		return Landed{}, "", err
	}
	return landed, upstream.name, err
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
			landed.Commit, err = r.firstHolding(ctx, f)
		}
	}
	if err == nil && landed.Commit != "" {
		landed.Onto = f.start.under[len(f.start.under)-1]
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
	// The target has the task's own commits, so its change is measured without the target.
	own, err := r.findStart(ctx, w, work{head: f.checkpoint}, "")
	if err != nil {
		return Landed{}, err
	}
	whole := f
	whole.Fork = own.files
	commit, err := r.firstHolding(ctx, whole)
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
	out, err := r.main.text(ctx, "rev-list", "--first-parent", "--min-parents=1", "--reverse", f.Onto, "^"+f.checkpoint, "--", ":(literal)"+f.Changed[0])
	commits := strings.Fields(out)
	for _, commit := range commits[:min(len(commits), most)] {
		_, held, err := r.fits(ctx, commit, f)
		if err != nil {
			return "", err
		}
		if !held {
			continue
		}
		// A rewritten history may have had the same lines long before the task began.
		parent, err := r.main.resolve(ctx, commit+"^")
		if err != nil {
			return "", err
		}
		if clean, held, err := r.fits(ctx, parent, f); err != nil || clean && !held {
			return commit, err
		}
	}
	return "", err
}

// fits reports whether the task's change applies to a commit, and whether that would alter nothing.
func (r *Repo) fits(ctx context.Context, commit string, f Forecast) (clean, held bool, err error) {
	merged, conflicts, err := r.Graft(ctx, commit, f.Fork, f.work)
	if err != nil || conflicts != nil {
		return false, false, err
	}
	tree, err := r.treeOf(ctx, commit)
	return true, tree == merged, err
}

// firstHolding bisects the history of the target, which holds the task's
// change, for the commit that brought it.
func (r *Repo) firstHolding(ctx context.Context, f Forecast) (string, error) {
	out, err := r.main.text(ctx, "rev-list", "--first-parent", f.Onto, "^"+f.checkpoint, "--")
	if err != nil || out == "" {
		return f.Onto, err
	}
	commits := strings.Fields(out) // newest first
	for len(commits) > 1 {
		middle := len(commits) / 2
		_, held, err := r.fits(ctx, commits[middle], f)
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
